version: 2
name: sparsity
seed: 2208
report:
  title: Shrinkage priors from sparse to dense
  question: Is the default prior near the best, however many predictors matter?
  links: {With outside rivals: ../sparsity-rivals/report.html, All the studies and the guide: ../index.html}
  about: ['No constant of any prior was chosen on these designs, so this is the test of priorbench’s default, the adaptive prior. The idea of going from very sparse to dense is that of Kim, Wang, Carbonetto and Stephens (arXiv 2208.10910). The slopes are drawn afresh in each replicate.', 'The three signal-to-noise ratios (snr) give the true model an R² of 0.13, 0.43 and 0.8. For binary and count outcomes, the sd of the linear predictor is set to give about those ratios: against the logistic error in the one case, and against the Poisson variance in the other.', 'For binary, count and heavy-tailed outcomes, “4 of 40” is 4 signals among 40 predictors, in 200 rows. “6 of 60” has 90 rows, and “5 of 100” has 60. Every method has 20 replicates wherever it runs. So that the study takes an hour on two cores, the 80 × 240 shape has only normal sizes of slopes, and the slowest methods leave out some designs.']
  figures:
  - {measure: losses, x: snr}
simulation:
  replicates: 20
  timings: true
  reference: adaptive
  measures: [relative_risk, mcc, coverage, signal_coverage, prediction_coverage]
  methods:
  - name: adaptive
    options: {}
    engine: numba
    prior: adaptive
  - name: ridge
    options: {}
    engine: numba
    prior: ridge
  - name: lasso
    options: {}
    engine: numba
    prior: lasso
  - name: regularized_horseshoe
    options: {}
    engine: numba
    prior: regularized_horseshoe
  - name: r2d2
    options: {}
    engine: numba
    prior: r2d2
  - name: hyperlasso
    conditions: [tall, square, wide]
    options: {}
    engine: numba
    prior: hyperlasso
  - name: horseshoe
    options: {}
    engine: numba
    prior: horseshoe
  - name: spike_slab
    conditions: [tall, square]
    options: {}
    engine: numba
    prior: spike_slab
  - name: robust_average
    conditions: [tall, square]
    options: {}
    engine: numba
    prior: robust_average
  - name: cv_ridge
    options: {}
    engine: numba
    prior: cv_ridge
  - name: cv_lasso
    options: {}
    engine: numba
    prior: cv_lasso
  - name: cv_relaxed_lasso
    options: {}
    engine: numba
    prior: cv_relaxed_lasso
  conditions:
    tall:
      n_test: 200
      predictors: {kind: autoregressive, rho: 0.5}
      label: 200 × 40
      n_train: 200
      beta: {pattern: random, p: 40}
      vary:
        signals:
          '2': {beta.signals: 2}
          '4': {beta.signals: 4}
          '20': {beta.signals: 20}
          '40': {beta.signals: 40}
        sizes:
          normal: {}
          Student t: {beta.df: 2}
        snr: [0.15, 0.75, 4]
    square:
      n_test: 200
      predictors: {kind: autoregressive, rho: 0.5}
      label: 90 × 60
      n_train: 90
      beta: {pattern: random, p: 60}
      vary:
        signals:
          '2': {beta.signals: 2}
          '6': {beta.signals: 6}
          '30': {beta.signals: 30}
          '60': {beta.signals: 60}
        sizes:
          normal: {}
          Student t: {beta.df: 2}
        snr: [0.15, 0.75, 4]
    wide:
      n_test: 200
      predictors: {kind: autoregressive, rho: 0.5}
      label: 80 × 240
      n_train: 80
      beta: {pattern: random, p: 240}
      vary:
        signals:
          '2': {beta.signals: 2}
          '24': {beta.signals: 24}
          '120': {beta.signals: 120}
          '240': {beta.signals: 240}
        snr: [0.15, 0.75, 4]
    binary:
      n_test: 200
      predictors: {kind: autoregressive, rho: 0.5}
      label: Binary
      family: binomial
      beta: {pattern: random}
      vary:
        design:
          4 of 40: {n_train: 200, beta.p: 40, beta.signals: 4}
          40 of 40: {n_train: 200, beta.p: 40, beta.signals: 40}
          6 of 60: {n_train: 90, beta.p: 60, beta.signals: 6}
          60 of 60: {n_train: 90, beta.p: 60, beta.signals: 60}
          5 of 100: {n_train: 60, beta.p: 100, beta.signals: 5}
          100 of 100: {n_train: 60, beta.p: 100, beta.signals: 100}
        signal_sd: [0.7, 1.6, 3.6]
    count:
      n_test: 200
      predictors: {kind: autoregressive, rho: 0.5}
      label: Counts
      family: poisson
      intercept: 0.5
      beta: {pattern: random}
      vary:
        design:
          4 of 40: {n_train: 200, beta.p: 40, beta.signals: 4}
          40 of 40: {n_train: 200, beta.p: 40, beta.signals: 40}
          6 of 60: {n_train: 90, beta.p: 60, beta.signals: 6}
          60 of 60: {n_train: 90, beta.p: 60, beta.signals: 60}
          5 of 100: {n_train: 60, beta.p: 100, beta.signals: 5}
          100 of 100: {n_train: 60, beta.p: 100, beta.signals: 100}
        signal_sd: [0.3, 0.55, 1]
    heavy:
      n_test: 200
      predictors: {kind: autoregressive, rho: 0.5}
      label: Heavy-tailed
      family: student
      errors: {kind: student, df: 3}
      beta: {pattern: random}
      vary:
        design:
          4 of 40: {n_train: 200, beta.p: 40, beta.signals: 4}
          40 of 40: {n_train: 200, beta.p: 40, beta.signals: 40}
          6 of 60: {n_train: 90, beta.p: 60, beta.signals: 6}
          60 of 60: {n_train: 90, beta.p: 60, beta.signals: 60}
        snr: [0.15, 0.75, 4]
  block_size: 100
  standardize: true
  sampling: {ess: 400, chains: 4}
