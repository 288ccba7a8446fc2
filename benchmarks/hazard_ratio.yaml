# Does the interval of a kept hazard ratio cover? docs/survival.md has the table of:
#   priorbench run benchmarks/hazard_ratio.yaml
name: hazard-ratio-benchmark
seed: 34
simulation:
  replicates: 200
  block_size: 50
  methods:
    - {name: kept, fit: {keep: [treatment]}}
    - {name: flat, fit: {prior: flat}}
  conditions:
    cox:
      family: cox
      censored: 0.4
      n_train: 250
      signal_sd: 1
      beta: {pattern: random, p: 25}
      treatment: {effect: -0.5}
      vary:
        design:
          randomised: {beta.signals: 5, treatment.confounding: 0}
          sparse confounding: {beta.signals: 3, treatment.confounding: 1.5}
          dense confounding: {beta.signals: 25, treatment.confounding: 1.5}
