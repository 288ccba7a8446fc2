name: third
seed: 7
authors:
- {name: A research group}
licence: CC-BY-4.0
simulation:
  replicates: 6
  measures: [pmse, excess_risk, coverage, model_size]
  methods:
  - name: ridge
    options: {}
    engine: numba
    prior: ridge
  - name: least_squares
    options: {}
    engine: numba
    prior: least_squares
  - name: shrunken
    function: parts.py:shrunken
    options: {}
    engine: numba
  conditions:
    a:
      beta: [3, 0, 1]
      sigma: 1
      n_train: 15
      n_test: 10
      predictors: {kind: independent}
    b:
      beta: [0.5, 0, 0]
      sigma: 2
      n_train: 15
      n_test: 10
      predictors: {kind: independent}
  block_size: 100
  standardize: true
  sampling: {ess: 400, chains: 4}
  reference: ridge
version: 2
