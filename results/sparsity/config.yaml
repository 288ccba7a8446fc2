version: 2
name: sparsity
seed: 2208
report:
  title: Shrinkage priors from sparse to dense
  question: Is the default prior near the best, however many predictors matter?
  links: {The guide to choosing a prior: ../../docs/guide.md}
  about: ['No constant of any prior was chosen on these designs, so this is the test
      of priorbench’s default, the adaptive prior. The idea of going from very sparse
      to dense is that of Kim, Wang, Carbonetto and Stephens (arXiv 2208.10910). The
      slopes are drawn afresh in each replicate.', 'The three signal-to-noise ratios
      (snr) give the true model an R² of 0.13, 0.43 and 0.8. For binary and count
      outcomes, the sd of the linear predictor is set to give about those ratios:
      against the logistic error in the one case, and against the Poisson variance
      in the other.', 'The binary, count and heavy-tailed outcomes have two of the
      three shapes: “4 of 40” is 4 signals among 40 predictors, in 200 rows, and “6
      of 60” has 90 rows. To fit a laptop, the slowest methods run in some of the
      grids only, or with fewer replicates.']
  figures:
  - {measure: losses, x: signals}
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
    replicates: {wide_sparse: 5, wide_dense: 5}
    options: {}
    engine: numba
    prior: regularized_horseshoe
  - name: r2d2
    replicates: {wide_sparse: 5, wide_dense: 5}
    options: {}
    engine: numba
    prior: r2d2
  - name: hyperlasso
    replicates: {wide_sparse: 5, wide_dense: 5}
    conditions: [tall_sparse, tall_dense, square_sparse, square_dense, 
        wide_sparse, wide_dense]
    options: {}
    engine: numba
    prior: hyperlasso
  - name: horseshoe
    conditions: [tall_sparse, tall_dense, square_sparse, square_dense, binary, 
        count, heavy]
    options: {}
    engine: numba
    prior: horseshoe
  - name: spike_slab
    conditions: [tall_sparse, tall_dense, square_sparse, square_dense]
    options: {}
    engine: numba
    prior: spike_slab
  - name: robust_average
    conditions: [tall_sparse, tall_dense, square_sparse, square_dense]
    replicates: 5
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
    tall_sparse:
      n_test: 200
      predictors: {kind: autoregressive, rho: 0.5}
      n_train: 200
      beta: {pattern: random, p: 40}
      label: 200 × 40, sparse
      vary:
        sizes:
          normal: {}
          Student t: {beta.df: 2}
        snr: [0.15, 0.75, 4]
        signals:
          '2': {beta.signals: 2}
          '4': {beta.signals: 4}
    tall_dense:
      n_test: 200
      predictors: {kind: autoregressive, rho: 0.5}
      n_train: 200
      beta: {pattern: random, p: 40}
      label: 200 × 40, dense
      vary:
        sizes:
          normal: {}
          Student t: {beta.df: 2}
        snr: [0.15, 0.75, 4]
        signals:
          '20': {beta.signals: 20}
          '40': {beta.signals: 40}
    square_sparse:
      n_test: 200
      predictors: {kind: autoregressive, rho: 0.5}
      n_train: 90
      beta: {pattern: random, p: 60}
      label: 90 × 60, sparse
      vary:
        sizes:
          normal: {}
          Student t: {beta.df: 2}
        snr: [0.15, 0.75, 4]
        signals:
          '2': {beta.signals: 2}
          '6': {beta.signals: 6}
    square_dense:
      n_test: 200
      predictors: {kind: autoregressive, rho: 0.5}
      n_train: 90
      beta: {pattern: random, p: 60}
      label: 90 × 60, dense
      vary:
        sizes:
          normal: {}
          Student t: {beta.df: 2}
        snr: [0.15, 0.75, 4]
        signals:
          '30': {beta.signals: 30}
          '60': {beta.signals: 60}
    wide_sparse:
      n_test: 200
      predictors: {kind: autoregressive, rho: 0.5}
      n_train: 80
      beta: {pattern: random, p: 240}
      label: 80 × 240, sparse
      vary:
        sizes:
          normal: {}
          Student t: {beta.df: 2}
        snr: [0.15, 0.75, 4]
        signals:
          '2': {beta.signals: 2}
          '24': {beta.signals: 24}
    wide_dense:
      n_test: 200
      predictors: {kind: autoregressive, rho: 0.5}
      n_train: 80
      beta: {pattern: random, p: 240}
      label: 80 × 240, dense
      vary:
        sizes:
          normal: {}
          Student t: {beta.df: 2}
        snr: [0.15, 0.75, 4]
        signals:
          '120': {beta.signals: 120}
          '240': {beta.signals: 240}
    binary:
      n_test: 200
      predictors: {kind: autoregressive, rho: 0.5}
      beta: {pattern: random}
      replicates: 10
      label: Binary
      family: binomial
      vary:
        design:
          4 of 40: {n_train: 200, beta.p: 40, beta.signals: 4}
          40 of 40: {n_train: 200, beta.p: 40, beta.signals: 40}
          6 of 60: {n_train: 90, beta.p: 60, beta.signals: 6}
          60 of 60: {n_train: 90, beta.p: 60, beta.signals: 60}
        signal_sd: [0.7, 1.6, 3.6]
    count:
      n_test: 200
      predictors: {kind: autoregressive, rho: 0.5}
      beta: {pattern: random}
      replicates: 10
      label: Counts
      family: poisson
      intercept: 0.5
      vary:
        design:
          4 of 40: {n_train: 200, beta.p: 40, beta.signals: 4}
          40 of 40: {n_train: 200, beta.p: 40, beta.signals: 40}
          6 of 60: {n_train: 90, beta.p: 60, beta.signals: 6}
          60 of 60: {n_train: 90, beta.p: 60, beta.signals: 60}
        signal_sd: [0.3, 0.55, 1]
    heavy:
      n_test: 200
      predictors: {kind: autoregressive, rho: 0.5}
      beta: {pattern: random}
      replicates: 10
      label: Heavy-tailed
      family: student
      errors: {kind: student, df: 3}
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
