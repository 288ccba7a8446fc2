name: noise-challenge
version: 2
seed: 2120
report:
  title: A challenge to “noise”
  figures: [losses]
simulation:
  replicates: 20
  reference: susie
  measures: [relative_risk, slope_risk, mcc]
  methods:
  - name: adaptive
    options: {}
    engine: numba
    prior: adaptive
    inherited: true
  - name: ridge
    options: {}
    engine: numba
    prior: ridge
    inherited: true
  - name: lasso
    options: {}
    engine: numba
    prior: lasso
    inherited: true
  - name: hyperlasso
    conditions: [small, medium]
    options: {}
    engine: numba
    prior: hyperlasso
    inherited: true
  - name: horseshoe
    conditions: [small, medium, 'wide[snr=0.247]', 'wide[snr=1.22]', 'wide[snr=6]']
    options: {}
    engine: numba
    prior: horseshoe
    inherited: true
  - name: regularized_horseshoe
    conditions: [small, medium, 'wide[snr=0.247]', 'wide[snr=1.22]', 'wide[snr=6]']
    options: {}
    engine: numba
    prior: regularized_horseshoe
    inherited: true
  - name: horseshoe_plus
    conditions: [small, medium]
    options: {}
    engine: numba
    prior: horseshoe_plus
    inherited: true
  - name: r2d2
    options: {}
    engine: numba
    prior: r2d2
    inherited: true
  - name: dirichlet_laplace
    conditions: [small, medium]
    options: {}
    engine: numba
    prior: dirichlet_laplace
    inherited: true
  - name: forward_cv
    options: {}
    engine: numba
    prior: forward_cv
    inherited: true
  - name: cv_ridge
    options: {}
    engine: numba
    prior: cv_ridge
    inherited: true
  - name: cv_lasso
    options: {}
    engine: numba
    prior: cv_lasso
    inherited: true
  - name: cv_relaxed_lasso
    options: {}
    engine: numba
    prior: cv_relaxed_lasso
    inherited: true
  - name: robust_average
    conditions: [small, medium]
    options: {}
    engine: numba
    prior: robust_average
    inherited: true
  - name: susie
    label: SuSiE
    command: [Rscript, outside/rivals/susie.R]
    seconds: 1.5
    families: [normal, student]
    conditions: [medium, wide]
    options: {}
    engine: numba
  - name: mcp
    label: MCP
    function: outside/rivals/penalties.py:mcp
    seconds: 0.5
    families: [normal, student]
    options: {}
    engine: numba
  - name: adaptive_lasso
    label: Adaptive lasso
    function: outside/rivals/penalties.py:adaptive_lasso
    seconds: 0.2
    families: [normal, student]
    options: {}
    engine: numba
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
  inherited:
    name: noise
    manifest: 6c0d4bfddd6445dcf4920d7901759e086b370d8cb0662f7800cf9b7f2233d04a
    fits: 2daee988253a2fb1710609f139e0ceb0f92a788b07405c3969f86fda1dbbd86c
    folder: inherited/copy-6c0d4bfddd64
    files: [inherited/copy-6c0d4bfddd64/fits.csv.xz, inherited/copy-6c0d4bfddd64/manifest.json]
    redone: 14
    identical: 14
