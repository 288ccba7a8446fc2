# A few cells of noise.yaml, on the same data sets, to try it out.
version: 2
name: noise-quick
seed: 2120

report:
  title: Shrinkage priors from high noise to low
  trial: true

simulation:
  replicates: 6
  reference: adaptive
  measures: [relative_risk, slope_risk]
  methods: [adaptive, ridge, horseshoe, r2d2, robust_average, cv_lasso, cv_relaxed_lasso, forward_cv]
  conditions:
    small:
      n_train: 100
      n_test: 50
      beta: {p: 10, signals: 5}
      predictors: {kind: autoregressive, rho: 0.35}
      vary:
        beta.pattern: [first, decaying]
        snr: [0.05, 0.0851, 0.145, 0.247, 0.42, 0.715, 1.22, 2.07, 3.52, 6]
