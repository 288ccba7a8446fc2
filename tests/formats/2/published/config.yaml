version: 1
name: own
seed: 5
report: {title: A study with its own parts, black_and_white: false}
simulation:
  replicates: 6
  standardize: true
  measures: [pmse, r2, 'parts.py:worst']
  methods:
  - name: ridge
    options: {}
    engine: numba
    prior: ridge
  - name: shrunken
    function: parts.py:shrunken
    options: {centre: true}
    engine: numba
  conditions:
    a:
      beta: [3, 0, 1]
      sigma: 1
      n_train: 15
      n_test: 10
      predictors: {kind: independent}
    made:
      generator: parts.py:make
      options: {n: 12}
    table:
      data:
        path: data.csv
        response: y
        drop: [count, event]
  block_size: 100
  sampling: {ess: 400, chains: 4}
  reference: ridge
real_data:
  priors: [ridge, shrunken]
  folds: 3
  datasets: [diabetes]
