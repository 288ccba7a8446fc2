# Cox's model: the default prior against glmnet. It needs Rscript, with conda-forge's r-glmnet.
#   priorbench run benchmarks/survival.yaml
# docs/survival.md has the table. No constant was chosen on these designs.
name: survival-benchmark
seed: 34
simulation:
  replicates: 20
  block_size: 10
  reference: adaptive
  sampling: {ess: 200, max_iterations: 1500}
  measures: [excess_risk, brier, log_score]
  methods:
    - adaptive
    - {name: glmnet lasso, command: [Rscript, ../examples/glmnet.R], options: {alpha: 1}}
    - {name: glmnet ridge, command: [Rscript, ../examples/glmnet.R], options: {alpha: 0}}
  conditions:
    cox:
      family: cox
      censored: 0.3
      n_test: 1000
      predictors: {kind: autoregressive, rho: 0.4}
      beta: {pattern: random}
      vary:
        signal_sd: [0.6, 1.5]
        design:
          3 of 30: {n_train: 300, beta.p: 30, beta.signals: 3}
          10 of 30: {n_train: 300, beta.p: 30, beta.signals: 10}
          30 of 30: {n_train: 300, beta.p: 30, beta.signals: 30}
          3 of 250: {n_train: 100, beta.p: 250, beta.signals: 3}
          25 of 250: {n_train: 100, beta.p: 250, beta.signals: 25}
          250 of 250: {n_train: 100, beta.p: 250, beta.signals: 250}
