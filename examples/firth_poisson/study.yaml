# A study that we did not design, with its published figures beside ours. See README.md.
version: 2
name: firth-poisson
seed: 2021

report:
  title: Firth's correction for Poisson regression

simulation:
  replicates: 2000
  measures: [bias(x1), mse(x1), lower_coverage(x1), coverage(x1), rejection(x1)]
  methods:
    - {name: firth, label: Firth, function: "firth.py:firth", seconds: 0.01}
  conditions:
    sparse:
      label: Sparse counts
      source: github.com/georgheinze/PoissonF
      generator: firth.py:sparse_counts
      vary:
        beta1:
          -log 16:
            options.beta1: -2.772589
            published.firth:
              <<: &source {by: the PoissonF repository, replicates: 10000}
              means: {bias(x1): 2.310, mse(x1): 5.84, lower_coverage(x1): 0.940}
          -log 2:
            options.beta1: -0.693147
            published.firth:
              <<: *source
              means: {bias(x1): 0.642, mse(x1): 1.11, lower_coverage(x1): 0.950}
          "0":
            options.beta1: 0
            published.firth:
              <<: *source
              means: {bias(x1): 0.312, mse(x1): 0.91, lower_coverage(x1): 0.958}
          log 4:
            options.beta1: 1.386294
            published.firth:
              <<: *source
              means: {bias(x1): 0.010, mse(x1): 0.83, lower_coverage(x1): 0.975}
