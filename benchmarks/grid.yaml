# A thousand cells of cheap methods, where any overhead shows. See overhead.py.
name: grid
seed: 1
report: {title: A thousand cells}
simulation:
  replicates: 50
  reference: least_squares
  measures: [relative_risk, model_size]
  methods: [least_squares, forward_bic, forward_adjusted_r2]
  conditions:
    grid:
      n_test: 100
      beta: {pattern: spaced, p: 15, signals: 5}
      predictors: {kind: autoregressive}
      vary:
        snr: [0.05, 0.09, 0.14, 0.25, 0.42, 0.71, 1.22, 2.07, 3.52, 6]
        n_train: [30, 40, 50, 60, 70, 80, 90, 100, 120, 150]
        predictors.rho: [0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9]
