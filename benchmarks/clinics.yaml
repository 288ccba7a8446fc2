# Treatment is assigned by clinic, and has no effect. How often does its interval exclude 0?
#
#     priorbench run benchmarks/clinics.yaml      # 1 less the coverage of x1, in tables/estimands.csv
version: 2
name: clinics
seed: 1978
simulation:
  replicates: 200
  sampling: {ess: 200}
  measures: [prediction_coverage, log_score]
  methods:
    - adaptive
    - flat
    - {name: flat_alone, prior: flat, random_intercepts: false}
  conditions:
    clinics:
      beta: [0, 0.5, 0]
      sigma: 1
      n_train: 300
      n_test: 50
      clusters: {count: 15, sd: 0.7, shared: 1}
      vary: {family: [normal, binomial]}
