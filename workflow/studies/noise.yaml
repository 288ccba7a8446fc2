# The design of Hastie, Tibshirani and Tibshirani (2020). Cells, methods and replicates were chosen
# by the times of a pilot, before any error was seen.
version: 2
name: noise
seed: 2020

report:
  title: Shrinkage priors from high noise to low
  about:
    - >-
      Which method predicts best at a given level of noise? The design is that of Hastie, Tibshirani
      and Tibshirani (2020), “Best subset, forward stepwise or lasso?”, Statistical Science 35: five
      signals, and ten signal-to-noise ratios (snr) from 0.05 to 6. Their numbers could not be
      obtained. They tune on a validation set, where the classical methods here use cross-validation,
      so that every method sees the same rows.
    - >-
      The small size has their whole grid. To fit a laptop, the two larger sizes have one
      correlation and few replicates, and the wide one has one pattern of slopes and leaves out the
      horseshoe+ and model averaging, which take minutes a fit there.
    - The guide to choosing a prior, docs/guide.md, draws on this study and two others.
  figures:
    - &priors
      measure: relative_risk
      grid: small
      x: snr
      where: {predictors.rho: 0.35}
      methods: [ridge, lasso, horseshoe, r2d2, cv_lasso, cv_relaxed_lasso, forward_cv]
    - {<<: *priors, grid: medium, where: {}}
    - {<<: *priors, grid: wide, where: {}}
    - &others
      measure: relative_risk
      grid: small
      x: snr
      where: {predictors.rho: 0.35}
      paired: true
      methods:
        [hyperlasso, regularized_horseshoe, horseshoe_plus, r2d2, dirichlet_laplace, robust_average]
    - {<<: *others, grid: medium, where: {}}
    - {<<: *others, grid: wide, where: {}}

simulation:
  replicates: 20
  timings: true
  reference: horseshoe
  measures: [relative_risk, mcc]
  methods:
    - ridge
    - lasso
    - hyperlasso
    - horseshoe
    - regularized_horseshoe
    - {name: horseshoe_plus, conditions: &tall [small, medium]}
    - r2d2
    - dirichlet_laplace
    - forward_cv
    - cv_ridge
    - cv_lasso
    - cv_relaxed_lasso
    - {name: robust_average, conditions: *tall}
  conditions:
    small:
      label: Small (100 × 10)
      n_train: 100
      n_test: 50  # relative risk is exact, and needs no test rows
      beta: {p: 10, signals: 5}
      predictors: {kind: autoregressive}
      vary:
        predictors.rho: [0, 0.35, 0.7]
        beta.pattern: &patterns [spaced, first, linear, decaying]
        snr: &snr [0.05, 0.0851, 0.145, 0.247, 0.42, 0.715, 1.22, 2.07, 3.52, 6]
    medium:
      label: Medium (500 × 100)
      replicates: 10
      n_train: 500
      n_test: 50
      beta: {p: 100, signals: 5}
      predictors: &correlated {kind: autoregressive, rho: 0.35}
      vary: {beta.pattern: *patterns, snr: *snr}
    wide:
      label: Wide (50 × 1,000)
      replicates: 8
      n_train: 50
      n_test: 50
      beta: {pattern: first, p: 1000, signals: 5}
      predictors: *correlated
      vary: {snr: *snr}
