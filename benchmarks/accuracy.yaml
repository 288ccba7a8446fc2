# The default prior against its rivals, from very sparse to dense and from faint to strong.
#
#     priorbench run benchmarks/accuracy.yaml && python benchmarks/accuracy.py results/accuracy
#
# It needs Rscript, with conda-forge's r-susier and r-bglr. No constant was chosen on these designs.
version: 2
name: accuracy
seed: 2013
report:
  title: The adaptive prior against its rivals

simulation:
  replicates: 16
  reference: adaptive
  sampling: {ess: 200, max_iterations: 1500}
  measures: [excess_risk, coverage, prediction_coverage, sigma_ratio, "accuracy.py:small_slope_coverage"]
  methods:
    - adaptive
    - ridge
    - lasso
    - hyperlasso
    - horseshoe
    - regularized_horseshoe
    - spike_slab
    - r2d2
    - cv_ridge
    - cv_lasso
    - cv_relaxed_lasso
    - {name: susie, label: SuSiE, command: [Rscript, ../workflow/rivals/susie.R], families: [normal]}
    - {name: bayes_b, label: BayesB, command: [Rscript, bglr.R], families: [normal], seconds: 1}
  conditions:
    normal:
      n_test: 200
      predictors: {kind: autoregressive, rho: 0.4}
      beta: {pattern: random}
      vary:
        snr: [0.5, 5]
        design:
          2 of 36: {n_train: 120, beta.p: 36, beta.signals: 2}
          9 of 36: {n_train: 120, beta.p: 36, beta.signals: 9}
          36 of 36: {n_train: 120, beta.p: 36, beta.signals: 36}
          3 of 180: {n_train: 70, beta.p: 180, beta.signals: 3}
          18 of 180: {n_train: 70, beta.p: 180, beta.signals: 18}
          180 of 180: {n_train: 70, beta.p: 180, beta.signals: 180}
    needle:
      label: Two signals among 400
      n_train: 100
      n_test: 200
      snr: 2
      beta: {pattern: random, p: 400, signals: 2}
    binary:
      family: binomial
      n_test: 1000
      predictors: {kind: autoregressive, rho: 0.4}
      beta: {pattern: random}
      methods: [adaptive, ridge, lasso, regularized_horseshoe, r2d2, cv_ridge, cv_lasso]
      vary:
        design:
          3 of 25, faint: {n_train: 200, beta.p: 25, beta.signals: 3, beta.size: 0.5}
          3 of 25, strong: {n_train: 200, beta.p: 25, beta.signals: 3, beta.size: 1.5}
          25 of 25: {n_train: 200, beta.p: 25, beta.signals: 25, beta.size: 0.4}
          3 of 100: {n_train: 80, beta.p: 100, beta.signals: 3, beta.size: 1.5}
          100 of 100: {n_train: 80, beta.p: 100, beta.signals: 100, beta.size: 0.25}
