# The full study. config.yaml explains the keys.
version: 2
name: paper
seed: 2019

report:
  links: {All the studies and the guide: ../index.html}
  about:
    - >-
      The adaptive prior is priorbench’s default and not the paper’s, so it stays out of the
      verdicts. Its constants were picked on these very data sets, among others, which flatters it
      here. The evidence for it is in the studies “sparsity” and “noise”.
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
    - ridge
    - student_t
    - lasso
    - elastic_net
    - group_lasso
    - hyperlasso
    - horseshoe
    - regularized_horseshoe
    - spike_slab
    - {name: adaptive, label: Adaptive (ours), beyond: true}
    - {name: eb_ridge, replicates: 100, conditions: &six ["1", "2", "3", "4", "5", "6"]}
    - {name: eb_student_t, replicates: 100, conditions: *six}
    - {name: eb_lasso, replicates: 100, conditions: *six}
    - {name: eb_elastic_net, replicates: 100, conditions: *six}
    - {name: eb_group_lasso, replicates: 100, conditions: *six}
    - {name: eb_hyperlasso, replicates: 100, conditions: *six}
    - {name: eb_horseshoe, replicates: 100, conditions: *six}
    - {name: eb_regularized_horseshoe, replicates: 100, conditions: *six}
    - cv_ridge
    - cv_lasso
    - cv_elastic_net
    - cv_group_lasso
    - forward_bic
    - forward_adjusted_r2
    - forward_cp
    - least_squares
    - {name: robust_average, replicates: {Dense: 25}}  # its search is slow where all slopes matter
    - name: shared_student_t
      label: Student t, as coded
      prior: authors_variants.py:shared_student_t
      <<: &variant {replicates: 60, conditions: [Kaseva]}
    - name: shared_hyperlasso
      label: Hyperlasso, as coded
      prior: authors_variants.py:shared_hyperlasso
      <<: *variant
  conditions:
    "1":
      beta: [3, 1.5, 0, 0, 2, 0, 0, 0]
      sigma: 3
      n_train: 40
      n_test: 200
      predictors: &equicorrelated {kind: equicorrelated, rho: 0.5}
      p0: 3  # the regularized horseshoe's guess at the number of signals
      source: The authors' code; the correlation is from a third party.
    "2":
      beta: [{value: 0.85, times: 8}]
      sigma: 3
      n_train: 40
      n_test: 200
      predictors: *equicorrelated
      p0: 7  # must be below p
      confirmed: false
      source: Partly recalled.
    "3":
      beta: &one_half [{value: 3, times: 15}, {value: 0, times: 15}]
      sigma: 15
      n_train: 200
      n_test: 400
      predictors: &grouped {kind: grouped, blocks: [5, 5, 5], noise: 0.1}
      groups: &groups
        [{value: a, times: 5}, {value: b, times: 5}, {value: c, times: 5}, {value: d, times: 15}]
      p0: 15
      source: The authors' code.
    "4":
      beta: *one_half
      sigma: 15
      n_train: 400
      n_test: 400
      predictors: *grouped
      groups: *groups
      p0: 15
      confirmed: false
      source: Partly recalled.
    "5":
      beta: &two_thirds [{value: 3, times: 10}, {value: 0, times: 10}, {value: 3, times: 10}]
      sigma: 15
      n_train: 40
      n_test: 400
      predictors: *grouped
      groups: *groups
      p0: 20
      source: The authors' code.
    "6":
      beta: *two_thirds
      sigma: 15
      n_train: 25
      n_test: 30
      predictors: *grouped
      groups: *groups
      p0: 20
      confirmed: false
      source: Partly recalled.
    Sparse:
      beta: [3, 1.5, 0, 0, 2, {value: 0, times: 95}]
      <<: &wide
        sigma: 3
        n_train: 40
        n_test: 400
        predictors: {kind: autoregressive, rho: 0.5}
        replicates: 100
        beyond: true
      p0: 3
      source: This study. The signals are those of condition 1.
    Dense:
      beta: [{value: 0.27, times: 100}]
      <<: *wide
      p0: 99
      source: This study. The signal has about the variance of the sparse one.
    Kaseva:
      beta: [3, 1.5, 0, 0, 2, {value: 0, times: 33}]
      sigma: 3
      n_train: 40
      n_test: 2000
      predictors: *equicorrelated
      p0: 3
      beyond: true
      source: Kaseva (2018), github.com/Livefull/Shrinkage-Prior-Comparison.
      methods:
        - ridge
        - student_t
        - lasso
        - elastic_net
        - hyperlasso
        - horseshoe
        - regularized_horseshoe
        - spike_slab
        - adaptive
        - shared_student_t
        - shared_hyperlasso
      published:
        ridge: {median: 15.03, se: 0.07}
        lasso: {median: 13.58, se: 0.11}
        horseshoe: {median: 12.05, se: 0.08}
        regularized_horseshoe: {median: 11.91, se: 0.08}
        spike_slab: {median: 12.64, se: 0.12}
        student_t:
          median: 14.69
          se: 0.08
          differs: In their code, one Gamma(1/2, 1/2) variable multiplies the variance of all slopes.
          tested_by: shared_student_t
        hyperlasso:
          median: 13.46
          se: 0.10
          differs: In their code, all slopes share one τ ~ Gamma(1/2, rate 1/λ²).
          tested_by: shared_hyperlasso
        elastic_net:
          median: 15.23
          se: 0.10
          differs: In their code, a gamma scale is used as a rate, without the truncation constant.
    diabetes:
      data: {path: data/diabetes.csv, response: y, folds: 5}
      source: Efron, Hastie, Johnstone and Tibshirani (2004), through scikit-learn.
      <<: &real
        replicates: 10  # each holds out one fold
        standardize: true
        beyond: true
        methods: [ridge, student_t, lasso, elastic_net, hyperlasso, horseshoe, regularized_horseshoe,
                  spike_slab, adaptive]
    permeability:
      data: {path: data/permeability_qsar.csv, response: permeability, folds: 5}
      source: Kuhn and Johnson (2013), through the R package modeldata.
      <<: *real

logistic:
  replicates: 100

prior_shapes: {}

zou_hastie:
  replicates: 500

calibration:
  replicates: 1000
  priors:
    [ridge, student_t, lasso, elastic_net, group_lasso, hyperlasso, horseshoe,
     regularized_horseshoe, spike_slab]

consistency:
  replicates: 200
  sample_sizes: [20, 50, 100, 300, 1000, 3000, 10000, 30000, 100000]

criteria:
  replicates: 500

examples: {}

aircraft:
  ess: 100000

claims:
  alike: [0.95, 1.05]
  narrower: 0.8
  better: 0.9
  unstable: 2
  dic_tie: 2
  reading: 0.25
