# Simulation-based calibration of every built-in prior in every family.
version: 2
name: calibration
seed: 2019

calibration:
  replicates: 100
  families: [normal, student, binomial, poisson, negative_binomial, gamma, cox]
