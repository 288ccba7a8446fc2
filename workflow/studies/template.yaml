# A priorbench study. Run it with:  priorbench run THIS_FILE
# Add --dry-run to see its cost first. A stage whose section is absent is skipped.
# To see a few replicates first:  priorbench try THIS_FILE
version: 2  # of this file's format
name: mine  # the results go to results/mine
seed: 1  # every random number derives from this and from the names below
report:
  title: A thresholding rule against its rivals
  figures: [{measure: relative_risk, grid: sparse}, {measure: worst_error, grid: sparse}]

simulation:
  replicates: 40  # raising it later computes only the new ones
  reference: threshold  # paired differences are taken against this method
  measures:  # a new one refits nothing
    - relative_risk
    - model_size
    - {function: "PARTS:worst_error", label: Worst error, better: lower}

  methods:
    - {name: threshold, label: Hard threshold, function: "PARTS:threshold", options: {cut: 2}}
    - horseshoe
    - least_squares
    # - cv_lasso
    # - {name: t, prior: student_t, vary: {nu: [3, 7]}}
    # - {name: forest, estimator: "sklearn.ensemble:RandomForestRegressor"}
    # - {name: glmnet, command: [Rscript, fit.R]}

  conditions:
    sparse:
      n_train: 60
      n_test: 100
      beta: {pattern: spaced, p: 15, signals: 3}  # or a list, such as [3, 1.5, 0, 0, 2]
      predictors: {kind: autoregressive}
      vary: {snr: [0.25, 1, 4], predictors.rho: [0, 0.7]}  # six cells
    skewed:
      label: Log-normal predictors
      generator: "PARTS:log_normal"
      options: {n: 60}
    # real: {data: {path: my_table.csv, response: y, folds: 5}}

# calibration: {replicates: 200}  # do the samplers target their posteriors?
