version: 2
name: noise
seed: 2120
report:
  title: Shrinkage priors from high noise to low
  question: Which method predicts best at each level of noise?
  links: {With outside rivals: ../noise-rivals/report.html, All the studies and the guide: ../index.html}
  about: ['The design is that of Hastie, Tibshirani and Tibshirani (2020), “Best subset, forward stepwise or lasso?”, Statistical Science 35: five signals, and ten signal-to-noise ratios (snr) from 0.05 to 6. Their numbers could not be obtained. They tune on a validation set, where the classical methods here use cross-validation, so that every method sees the same rows.', 'They fit no intercept, and the slope risk is their scale: on it, slopes of zero score 1. The relative risk adds the error of the intercept, which every method here estimates.', 'The adaptive prior is priorbench’s default. Its constants were picked on this design, among others, but on data sets from another seed. The study “sparsity” has designs that are new to it.', 'Every method has 20 replicates wherever it runs. So that the study takes an hour on two cores, the small size has every other ratio. The larger two have one correlation, and the wide one has one pattern of slopes. There the two horseshoes run at three of the ten ratios, and the hyperlasso, horseshoe+, the Dirichlet-Laplace and model averaging not at all. These suit sparse truths, so their absence may flatter the rest.']
  figures:
  - measure: slope_risk
    grid: small
    x: snr
    where: {predictors.rho: 0.35}
    methods: [adaptive, ridge, lasso, r2d2, cv_lasso, cv_relaxed_lasso, forward_cv]
  - measure: slope_risk
    grid: medium
    x: snr
    where: {}
    methods: [adaptive, ridge, lasso, r2d2, cv_lasso, cv_relaxed_lasso, forward_cv]
  - measure: slope_risk
    grid: wide
    x: snr
    where: {}
    methods: [adaptive, ridge, lasso, r2d2, cv_lasso, cv_relaxed_lasso, forward_cv]
simulation:
  replicates: 20
  timings: true
  reference: adaptive
  measures: [relative_risk, slope_risk, mcc]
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
  - name: hyperlasso
    conditions: [small, medium]
    options: {}
    engine: numba
    prior: hyperlasso
  - name: horseshoe
    conditions: [small, medium, 'wide[snr=0.247]', 'wide[snr=1.22]', 'wide[snr=6]']
    options: {}
    engine: numba
    prior: horseshoe
  - name: regularized_horseshoe
    conditions: [small, medium, 'wide[snr=0.247]', 'wide[snr=1.22]', 'wide[snr=6]']
    options: {}
    engine: numba
    prior: regularized_horseshoe
  - name: horseshoe_plus
    conditions: [small, medium]
    options: {}
    engine: numba
    prior: horseshoe_plus
  - name: r2d2
    options: {}
    engine: numba
    prior: r2d2
  - name: dirichlet_laplace
    conditions: [small, medium]
    options: {}
    engine: numba
    prior: dirichlet_laplace
  - name: forward_cv
    options: {}
    engine: numba
    prior: forward_cv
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
  - name: robust_average
    conditions: [small, medium]
    options: {}
    engine: numba
    prior: robust_average
  conditions:
    small:
      label: Small (100 × 10)
      n_train: 100
      n_test: 50
      beta: {p: 10, signals: 5}
      predictors: {kind: autoregressive}
      vary:
        predictors.rho: [0, 0.35, 0.7]
        beta.pattern: [spaced, first, linear, decaying]
        snr: [0.0851, 0.247, 0.715, 2.07, 6]
    medium:
      label: Medium (500 × 100)
      n_train: 500
      n_test: 50
      beta: {p: 100, signals: 5}
      predictors: {kind: autoregressive, rho: 0.35}
      vary:
        beta.pattern: [spaced, first, linear, decaying]
        snr: [0.05, 0.0851, 0.145, 0.247, 0.42, 0.715, 1.22, 2.07, 3.52, 6]
    wide:
      label: Wide (50 × 1,000)
      n_train: 50
      n_test: 50
      beta: {pattern: first, p: 1000, signals: 5}
      predictors: {kind: autoregressive, rho: 0.35}
      vary:
        snr: [0.05, 0.0851, 0.145, 0.247, 0.42, 0.715, 1.22, 2.07, 3.52, 6]
  block_size: 100
  standardize: true
  sampling: {ess: 400, chains: 4}
