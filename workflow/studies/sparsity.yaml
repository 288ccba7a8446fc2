# From very sparse to dense, after Kim, Wang, Carbonetto and Stephens (arXiv 2208.10910). Methods and
# replicates were chosen by the times of a pilot with another seed, before any error was seen.
version: 2
name: sparsity
seed: 2208

report:
  title: Shrinkage priors from sparse to dense
  question: Is the default prior near the best, however many predictors matter?
  links: {The guide to choosing a prior: ../../docs/guide.md}
  about:
    - >-
      No constant of any prior was chosen on these designs, so this is the test of priorbench’s
      default, the adaptive prior. The idea of going from very sparse to dense is that of Kim, Wang,
      Carbonetto and Stephens (arXiv 2208.10910). The slopes are drawn afresh in each replicate.
    - >-
      The three signal-to-noise ratios (snr) give the true model an R² of 0.13, 0.43 and 0.8. For
      binary and count outcomes, the sd of the linear predictor is set to give about those ratios:
      against the logistic error in the one case, and against the Poisson variance in the other.
    - >-
      The binary, count and heavy-tailed outcomes have two of the three shapes: “4 of 40” is 4 signals
      among 40 predictors, in 200 rows, and “6 of 60” has 90 rows. To fit a laptop, the slowest
      methods run in some of the grids only, or with fewer replicates.
  figures:
    - {measure: losses, x: signals}

simulation:
  replicates: 20
  timings: true
  reference: adaptive
  measures: [relative_risk, mcc, coverage, signal_coverage, prediction_coverage]
  methods:
    - adaptive
    - ridge
    - lasso
    - {name: regularized_horseshoe, replicates: &few {wide_sparse: 5, wide_dense: 5}}
    - {name: r2d2, replicates: *few}
    - name: hyperlasso
      replicates: *few
      conditions: [tall_sparse, tall_dense, square_sparse, square_dense, wide_sparse, wide_dense]
    - name: horseshoe
      conditions: [tall_sparse, tall_dense, square_sparse, square_dense, binary, count, heavy]
    - {name: spike_slab, conditions: &narrow [tall_sparse, tall_dense, square_sparse, square_dense]}
    - {name: robust_average, conditions: *narrow, replicates: 5}
    - cv_ridge
    - cv_lasso
    - cv_relaxed_lasso
  conditions:
    tall_sparse:
      label: 200 × 40, sparse
      <<: &tall
        n_train: 200
        beta: {pattern: random, p: 40}
        <<: &every
          n_test: 200
          predictors: {kind: autoregressive, rho: 0.5}
      vary:
        signals: {"2": {beta.signals: 2}, "4": {beta.signals: 4}}
        <<: &crossed
          sizes: {normal: {}, Student t: {beta.df: 2}}
          snr: [0.15, 0.75, 4]
    tall_dense:
      label: 200 × 40, dense
      <<: *tall
      vary:
        signals: {"20": {beta.signals: 20}, "40": {beta.signals: 40}}
        <<: *crossed
    square_sparse:
      label: 90 × 60, sparse
      <<: &square
        n_train: 90
        beta: {pattern: random, p: 60}
        <<: *every
      vary:
        signals: {"2": {beta.signals: 2}, "6": {beta.signals: 6}}
        <<: *crossed
    square_dense:
      label: 90 × 60, dense
      <<: *square
      vary:
        signals: {"30": {beta.signals: 30}, "60": {beta.signals: 60}}
        <<: *crossed
    wide_sparse:
      label: 80 × 240, sparse
      <<: &wide
        n_train: 80
        beta: {pattern: random, p: 240}
        <<: *every
      vary:
        signals: {"2": {beta.signals: 2}, "24": {beta.signals: 24}}
        <<: *crossed
    wide_dense:
      label: 80 × 240, dense
      <<: *wide
      vary:
        signals: {"120": {beta.signals: 120}, "240": {beta.signals: 240}}
        <<: *crossed
    binary:
      label: Binary
      family: binomial
      <<: &part
        <<: *every
        beta: {pattern: random}
        replicates: 10
      vary:
        design: &designs
          4 of 40: {n_train: 200, beta.p: 40, beta.signals: 4}
          40 of 40: {n_train: 200, beta.p: 40, beta.signals: 40}
          6 of 60: {n_train: 90, beta.p: 60, beta.signals: 6}
          60 of 60: {n_train: 90, beta.p: 60, beta.signals: 60}
        signal_sd: [0.7, 1.6, 3.6]
    count:
      label: Counts
      family: poisson
      intercept: 0.5
      <<: *part
      vary:
        design: *designs
        signal_sd: [0.3, 0.55, 1]
    heavy:
      label: Heavy-tailed
      family: student
      errors: {kind: student, df: 3}
      <<: *part
      vary:
        design: *designs
        snr: [0.15, 0.75, 4]
