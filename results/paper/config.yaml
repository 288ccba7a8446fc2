version: 2
name: paper
seed: 2019
report:
  links: {All the studies and the guide: ../index.html}
  about: ['The adaptive prior is priorbench’s default and not the paper’s, so it stays out of the verdicts. Its constants were picked on these very data sets, among others, which flatters it here. The evidence for it is in the studies “sparsity” and “noise”.']
  figures: [pmse, paired, regimes, risk, rivals, coverage, selection]
simulation:
  replicates: 500
  block_size: 500
  standardize: false
  reference: lasso
  bootstrap: {replicates: 100, resamples: 200}
  measures: [pmse, excess_risk]
  timings: true
  methods:
  - name: ridge
    options: {}
    engine: numba
    prior: ridge
  - name: student_t
    options: {}
    engine: numba
    prior: student_t
  - name: lasso
    options: {}
    engine: numba
    prior: lasso
  - name: elastic_net
    options: {}
    engine: numba
    prior: elastic_net
  - name: group_lasso
    options: {}
    engine: numba
    prior: group_lasso
  - name: hyperlasso
    options: {}
    engine: numba
    prior: hyperlasso
  - name: horseshoe
    options: {}
    engine: numba
    prior: horseshoe
  - name: regularized_horseshoe
    options: {}
    engine: numba
    prior: regularized_horseshoe
  - name: spike_slab
    options: {}
    engine: numba
    prior: spike_slab
  - name: adaptive
    label: Adaptive (ours)
    beyond: true
    options: {}
    engine: numba
    prior: adaptive
  - name: eb_ridge
    replicates: 100
    conditions: ['1', '2', '3', '4', '5', '6']
    options: {}
    engine: numba
    prior: eb_ridge
  - name: eb_student_t
    replicates: 100
    conditions: ['1', '2', '3', '4', '5', '6']
    options: {}
    engine: numba
    prior: eb_student_t
  - name: eb_lasso
    replicates: 100
    conditions: ['1', '2', '3', '4', '5', '6']
    options: {}
    engine: numba
    prior: eb_lasso
  - name: eb_elastic_net
    replicates: 100
    conditions: ['1', '2', '3', '4', '5', '6']
    options: {}
    engine: numba
    prior: eb_elastic_net
  - name: eb_group_lasso
    replicates: 100
    conditions: ['1', '2', '3', '4', '5', '6']
    options: {}
    engine: numba
    prior: eb_group_lasso
  - name: eb_hyperlasso
    replicates: 100
    conditions: ['1', '2', '3', '4', '5', '6']
    options: {}
    engine: numba
    prior: eb_hyperlasso
  - name: eb_horseshoe
    replicates: 100
    conditions: ['1', '2', '3', '4', '5', '6']
    options: {}
    engine: numba
    prior: eb_horseshoe
  - name: eb_regularized_horseshoe
    replicates: 100
    conditions: ['1', '2', '3', '4', '5', '6']
    options: {}
    engine: numba
    prior: eb_regularized_horseshoe
  - name: cv_ridge
    options: {}
    engine: numba
    prior: cv_ridge
  - name: cv_lasso
    options: {}
    engine: numba
    prior: cv_lasso
  - name: cv_elastic_net
    options: {}
    engine: numba
    prior: cv_elastic_net
  - name: cv_group_lasso
    options: {}
    engine: numba
    prior: cv_group_lasso
  - name: forward_bic
    options: {}
    engine: numba
    prior: forward_bic
  - name: forward_adjusted_r2
    options: {}
    engine: numba
    prior: forward_adjusted_r2
  - name: forward_cp
    options: {}
    engine: numba
    prior: forward_cp
  - name: least_squares
    options: {}
    engine: numba
    prior: least_squares
  - name: robust_average
    replicates: {Dense: 25}
    options: {}
    engine: numba
    prior: robust_average
  - replicates: 60
    conditions: [Kaseva]
    name: shared_student_t
    label: Student t, as coded
    prior: authors_variants.py:shared_student_t
    options: {}
    engine: numba
  - replicates: 60
    conditions: [Kaseva]
    name: shared_hyperlasso
    label: Hyperlasso, as coded
    prior: authors_variants.py:shared_hyperlasso
    options: {}
    engine: numba
  conditions:
    '1':
      beta: [3, 1.5, 0, 0, 2, 0, 0, 0]
      sigma: 3
      n_train: 40
      n_test: 200
      predictors: {kind: equicorrelated, rho: 0.5}
      p0: 3
      source: The authors' code; the correlation is from a third party.
    '2':
      beta: [0.85, 0.85, 0.85, 0.85, 0.85, 0.85, 0.85, 0.85]
      sigma: 3
      n_train: 40
      n_test: 200
      predictors: {kind: equicorrelated, rho: 0.5}
      p0: 7
      confirmed: false
      source: Partly recalled.
    '3':
      beta: [3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]
      sigma: 15
      n_train: 200
      n_test: 400
      predictors:
        kind: grouped
        blocks: [5, 5, 5]
        noise: 0.1
      groups: [a, a, a, a, a, b, b, b, b, b, c, c, c, c, c, d, d, d, d, d, d, d, d, d, d, d, d, d, d, d]
      p0: 15
      source: The authors' code.
    '4':
      beta: [3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]
      sigma: 15
      n_train: 400
      n_test: 400
      predictors:
        kind: grouped
        blocks: [5, 5, 5]
        noise: 0.1
      groups: [a, a, a, a, a, b, b, b, b, b, c, c, c, c, c, d, d, d, d, d, d, d, d, d, d, d, d, d, d, d]
      p0: 15
      confirmed: false
      source: Partly recalled.
    '5':
      beta: [3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3]
      sigma: 15
      n_train: 40
      n_test: 400
      predictors:
        kind: grouped
        blocks: [5, 5, 5]
        noise: 0.1
      groups: [a, a, a, a, a, b, b, b, b, b, c, c, c, c, c, d, d, d, d, d, d, d, d, d, d, d, d, d, d, d]
      p0: 20
      source: The authors' code.
    '6':
      beta: [3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3]
      sigma: 15
      n_train: 25
      n_test: 30
      predictors:
        kind: grouped
        blocks: [5, 5, 5]
        noise: 0.1
      groups: [a, a, a, a, a, b, b, b, b, b, c, c, c, c, c, d, d, d, d, d, d, d, d, d, d, d, d, d, d, d]
      p0: 20
      confirmed: false
      source: Partly recalled.
    Sparse:
      sigma: 3
      n_train: 40
      n_test: 400
      predictors: {kind: autoregressive, rho: 0.5}
      replicates: 100
      beyond: true
      beta: [3, 1.5, 0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]
      p0: 3
      source: This study. The signals are those of condition 1.
    Dense:
      sigma: 3
      n_train: 40
      n_test: 400
      predictors: {kind: autoregressive, rho: 0.5}
      replicates: 100
      beyond: true
      beta: [0.27, 0.27, 0.27, 0.27, 0.27, 0.27, 0.27, 0.27, 0.27, 0.27, 0.27, 0.27, 0.27, 0.27, 0.27, 0.27, 0.27, 0.27, 0.27, 0.27, 0.27, 0.27, 0.27, 0.27, 0.27, 0.27, 0.27, 0.27, 0.27, 0.27, 0.27, 0.27, 0.27, 0.27, 0.27, 0.27, 0.27, 0.27, 0.27, 0.27, 0.27, 0.27, 0.27, 0.27, 0.27, 0.27, 0.27, 0.27, 0.27, 0.27, 0.27, 0.27, 0.27, 0.27, 0.27, 0.27, 0.27, 0.27, 0.27, 0.27, 0.27, 0.27, 0.27, 0.27, 0.27, 0.27, 0.27, 0.27, 0.27, 0.27, 0.27, 0.27, 0.27, 0.27, 0.27, 0.27, 0.27, 0.27, 0.27, 0.27, 0.27, 0.27, 0.27, 0.27, 0.27, 0.27, 0.27, 0.27, 0.27, 0.27, 0.27, 0.27, 0.27, 0.27, 0.27, 0.27, 0.27, 0.27, 0.27, 0.27]
      p0: 99
      source: This study. The signal has about the variance of the sparse one.
    Kaseva:
      beta: [3, 1.5, 0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]
      sigma: 3
      n_train: 40
      n_test: 2000
      predictors: {kind: equicorrelated, rho: 0.5}
      p0: 3
      beyond: true
      source: Kaseva (2018), github.com/Livefull/Shrinkage-Prior-Comparison.
      methods: [ridge, student_t, lasso, elastic_net, hyperlasso, horseshoe, regularized_horseshoe, spike_slab, adaptive, shared_student_t, shared_hyperlasso]
      published:
        ridge: {median: 15.03, se: 0.07}
        lasso: {median: 13.58, se: 0.11}
        horseshoe: {median: 12.05, se: 0.08}
        regularized_horseshoe: {median: 11.91, se: 0.08}
        spike_slab: {median: 12.64, se: 0.12}
        student_t: {median: 14.69, se: 0.08, differs: 'In their code, one Gamma(1/2, 1/2) variable multiplies the variance of all slopes.', tested_by: shared_student_t}
        hyperlasso: {median: 13.46, se: 0.1, differs: 'In their code, all slopes share one τ ~ Gamma(1/2, rate 1/λ²).', tested_by: shared_hyperlasso}
        elastic_net: {median: 15.23, se: 0.1, differs: 'In their code, a gamma scale is used as a rate, without the truncation constant.'}
    diabetes:
      replicates: 10
      standardize: true
      beyond: true
      methods: [ridge, student_t, lasso, elastic_net, hyperlasso, horseshoe, regularized_horseshoe, spike_slab, adaptive]
      data: {path: data/diabetes.csv, response: y, folds: 5}
      source: Efron, Hastie, Johnstone and Tibshirani (2004), through scikit-learn.
    permeability:
      replicates: 10
      standardize: true
      beyond: true
      methods: [ridge, student_t, lasso, elastic_net, hyperlasso, horseshoe, regularized_horseshoe, spike_slab, adaptive]
      data: {path: data/permeability_qsar.csv, response: permeability, folds: 5}
      source: Kuhn and Johnson (2013), through the R package modeldata.
  sampling: {ess: 400, chains: 4}
logistic: {replicates: 100}
prior_shapes:
  priors: [ridge, student_t, lasso, elastic_net, group_lasso, hyperlasso, horseshoe, regularized_horseshoe, spike_slab]
zou_hastie: {replicates: 500}
calibration:
  replicates: 1000
  priors: [ridge, student_t, lasso, elastic_net, group_lasso, hyperlasso, horseshoe, regularized_horseshoe, spike_slab]
consistency:
  replicates: 200
  sample_sizes: [20, 50, 100, 300, 1000, 3000, 10000, 30000, 100000]
  beta: [3, 1.5, 0, 0, 2, 0, 0, 0]
  sigma: 3
  predictors: {kind: equicorrelated, rho: 0.5}
  glm:
    sample_sizes: [30, 100, 300, 1000, 3000, 10000]
    beta: [0.6, 0.3, 0, 0, 0]
    predictors: {kind: equicorrelated, rho: 0.5}
criteria: {replicates: 500}
examples: {}
aircraft: {ess: 100000}
claims:
  alike: [0.95, 1.05]
  narrower: 0.8
  better: 0.9
  unstable: 2
  dic_tie: 2
  reading: 0.25
