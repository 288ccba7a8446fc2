# A few cells of sparsity.yaml, on the same data sets, to try it out.
version: 2
name: sparsity-quick
seed: 2208

report:
  title: Shrinkage priors from sparse to dense
  trial: true
  figures:
    - {measure: losses, x: snr}

simulation:
  replicates: 6
  reference: adaptive
  measures: [relative_risk]
  methods: [adaptive, ridge, horseshoe, r2d2, cv_ridge, cv_lasso]
  conditions:
    tall:
      label: 200 × 40
      n_train: 200
      n_test: 200
      beta: {pattern: random, p: 40}
      predictors: {kind: autoregressive, rho: 0.5}
      vary:
        signals:
          "2": {beta.signals: 2}
          "4": {beta.signals: 4}
          "20": {beta.signals: 20}
          "40": {beta.signals: 40}
        snr: [0.15, 0.75, 4]
