# A priorbench study. Run it with:  priorbench run THIS_FILE
# Add --dry-run to see its cost first. A stage whose section is absent is skipped.
version: 1  # of this file's format
name: mine  # the results go to results/mine
seed: 1  # every random number derives from this and from the names below

simulation:
  replicates: 100  # raising it later computes only the new ones
  standardize: true  # false only centres x and y
  reference: lasso  # paired differences are taken against this method
  sampling: {ess: 400, chains: 4}

  # ridge, student_t, lasso, elastic_net, group_lasso, hyperlasso, horseshoe,
  # regularized_horseshoe, spike_slab; or a named variant of one. Rivals: eb_lasso and the like
  # (empirical Bayes), cv_ridge, cv_lasso, forward_bic, least_squares, robust_average and more.
  methods:
    - ridge
    - lasso
    - horseshoe
    - {name: t3, prior: student_t, options: {nu: 3}}
    # - {name: mine, prior: "my_prior.py:my_function"}  # your own, beside this file

  conditions:
    sparse:
      beta: [3, 1.5, 0, 0, 2]
      sigma: 3
      n_train: 40
      n_test: 200
      # The kinds are independent, equicorrelated (rho), autoregressive (rho)
      # and grouped (blocks, noise).
      predictors: {kind: equicorrelated, rho: 0.5}
      # groups: [a, a, b, b, c]  # the group lasso runs only where these are given
      # p0: 3  # the regularized horseshoe's guess at the number of signals
    wide:
      beta: [3, 1.5, 2, {value: 0, times: 27}]
      sigma: 3
      n_train: 25
      n_test: 200

# real_data: {datasets: [diabetes]}  # the priors cross-validated
# calibration: {replicates: 200}  # do the samplers target their posteriors?
# consistency: {replicates: 50}  # P(true model) as n grows
# criteria: {}  # the seven criteria for model-choice priors
# examples: {}  # Hald and US crime
# aircraft: {ess: 10000}  # the textbook Poisson regression
