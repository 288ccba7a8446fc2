name: sparsity-challenge
version: 2
seed: 2208
report:
  title: A challenge to “sparsity”
  figures: [losses]
simulation:
  replicates: 20
  reference: susie
  measures: [relative_risk, mcc, coverage, signal_coverage, prediction_coverage]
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
  - name: regularized_horseshoe
    options: {}
    engine: numba
    prior: regularized_horseshoe
    inherited: true
  - name: r2d2
    options: {}
    engine: numba
    prior: r2d2
    inherited: true
  - name: hyperlasso
    conditions: [tall, square, wide]
    options: {}
    engine: numba
    prior: hyperlasso
    inherited: true
  - name: horseshoe
    options: {}
    engine: numba
    prior: horseshoe
    inherited: true
  - name: spike_slab
    conditions: [tall, square]
    options: {}
    engine: numba
    prior: spike_slab
    inherited: true
  - name: robust_average
    conditions: [tall, square]
    options: {}
    engine: numba
    prior: robust_average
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
  - name: susie
    label: SuSiE
    command: [Rscript, outside/rivals/susie.R]
    seconds: 1.5
    families: [normal, student]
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
  inherited:
    name: sparsity
    manifest: ab4e4d1f2ee9fc79660cff81af0bae0b901e2777b568635ce3c709b19f1a98de
    fits: bc20499379e359831c8b7e1dde0b760b1798365b0a65d6088d40a7764f563332
    folder: inherited/copy-ab4e4d1f2ee9
    files: [inherited/copy-ab4e4d1f2ee9/fit_details.parquet, inherited/copy-ab4e4d1f2ee9/fits.csv.xz, inherited/copy-ab4e4d1f2ee9/manifest.json]
    redone: 12
    identical: 12
