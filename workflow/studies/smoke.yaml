# The smallest run of every stage, to check an installation or a cluster. Its numbers mean little.
version: 2
name: smoke
seed: 1
report: {trial: true}

simulation:
  replicates: 4
  standardize: false
  bootstrap: {replicates: 4, resamples: 40}
  methods: [ridge, horseshoe, eb_ridge, cv_ridge]
  conditions:
    tall:
      beta: [3, 1.5, 0, 0, 2]
      sigma: 3
      n_train: 40
      n_test: 50
      predictors: {kind: equicorrelated, rho: 0.5}
    wide:
      beta: [3, -2, {value: 0, times: 18}]
      sigma: 1
      n_train: 12
      n_test: 50
      predictors: {kind: independent}
    diabetes:
      data: {path: data/diabetes.csv, response: y, folds: 5}
      source: Efron, Hastie, Johnstone and Tibshirani (2004), through scikit-learn.
      replicates: 5  # each holds out one fold
      standardize: true
      beyond: true
      methods: [ridge, horseshoe]

logistic:
  replicates: 2

prior_shapes: {}

zou_hastie:
  replicates: 20

calibration:
  replicates: 50
  priors: [horseshoe]

consistency:
  replicates: 4
  sample_sizes: [20, 200, 2000]
  glm: {sample_sizes: [30, 300]}

criteria:
  replicates: 20

examples: {}

aircraft:
  ess: 4000

claims: {}
