version: 1
name: own
seed: 5
report: {title: A study with its own parts, black_and_white: off}
simulation:
  replicates: 6
  standardize: yes
  measures: [pmse, r2, "parts.py:worst"]
  methods:
    - ridge
    - {name: shrunken, function: "parts.py:shrunken", options: {centre: true}}
  conditions:
    a: {beta: [3, 0, 1], sigma: 1, n_train: 15, n_test: 10}
    made: {generator: "parts.py:make", options: {n: 12}}
    table: {data: {path: data.csv, response: y, drop: [count, event]}}
real_data:
  priors: [ridge, shrunken]
  folds: 3
