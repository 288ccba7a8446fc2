# The quick study: every stage, with few replicates. docs/studies.md lists all the keys.
# A stage whose section is absent is skipped.
version: 2  # of this file's format
name: quick  # the results go to results/quick
seed: 2019  # every random number derives from this and from the names below

report: {trial: true}  # the page says that it is too small for conclusions

# Prediction error of the priors, in the design of van Erp, Oberski and Mulder (2019).
simulation:
  replicates: 20
  block_size: 20  # replicates in one job; it changes no result
  standardize: false  # only centre the data, as the paper does
  reference: lasso  # paired differences are taken against this method
  bootstrap: {replicates: 20, resamples: 100}  # intervals for penalised least squares
  # A method is a name, or a variant such as {name: t3, prior: student_t, options: {nu: 3}}.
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
    # Empirical Bayes, the classical rivals and model averaging, here in two conditions only.
    - {name: eb_ridge, conditions: &two ["1", "6"]}
    - {name: eb_lasso, conditions: *two}
    - {name: eb_horseshoe, conditions: *two}
    - {name: cv_ridge, conditions: *two}
    - {name: cv_lasso, conditions: *two}
    - {name: cv_elastic_net, conditions: *two}
    - {name: cv_group_lasso, conditions: *two}
    - {name: forward_bic, conditions: *two}
    - {name: forward_adjusted_r2, conditions: *two}
    - {name: forward_cp, conditions: *two}
    - {name: least_squares, conditions: *two}
    - {name: robust_average, conditions: *two}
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
      # Each block is one standard normal plus noise; the remaining columns are independent.
      predictors: &grouped {kind: grouped, blocks: [5, 5, 5], noise: 0.1}
      # The group lasso runs only in conditions that have groups.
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
    diabetes:
      data: {path: workflow/studies/data/diabetes.csv, response: y, folds: 5}
      source: Efron, Hastie, Johnstone and Tibshirani (2004), through scikit-learn.
      replicates: 10  # each holds out one fold
      standardize: true
      beyond: true
      methods: [ridge, student_t, lasso, elastic_net, hyperlasso, horseshoe, regularized_horseshoe,
                spike_slab]

# Heavy tails in logistic regression, and the stability of the horseshoe.
logistic:
  replicates: 10

# A figure of the priors' densities and shrinkage profiles.
prior_shapes: {}

# The classical lasso and ridge, against the figures of Zou and Hastie (2005).
zou_hastie:
  replicates: 200

# Simulation-based calibration: does each sampler target its posterior?
calibration:
  replicates: 100

# The posterior probability of the true model under each prior on g, as n grows.
consistency:
  replicates: 30
  sample_sizes: [20, 50, 100, 300, 1000, 3000, 10000, 30000, 100000]

# The seven criteria of Bayarri et al. (2012), for the robust prior and for rivals.
criteria:
  replicates: 100  # for the one criterion that is simulated

# Variable selection and an exact linear model on the Hald and US crime data.
examples: {}

# The Poisson regression of Ntzoufras (2009), chapter 7.
aircraft:
  ess: 20000  # effective draws to reach

# Verdicts on the sources' claims. An interval that crosses a margin is inconclusive.
claims:
  alike: [0.95, 1.05]  # (a) PMSE over the reference method's, for p < n
  narrower: 0.8  # (b) the width of bootstrap intervals over that of credible ones
  better: 0.9  # (c) PMSE over that of most other priors, for p > n
  unstable: 2  # the gap between two runs of the horseshoe, over the regularized horseshoe's
  dic_tie: 2  # a smaller gap in DIC is a tie
  reading: 0.25  # the relative error allowed in the log of a quoted factor
