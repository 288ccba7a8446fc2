name: third
seed: 7
report: {figures: [pmse]}
simulation:
  replicates: 6
  methods: [ridge, least_squares]
  conditions:
    a: {beta: [3, 0, 1], sigma: 1, n_train: 15, n_test: 10}
