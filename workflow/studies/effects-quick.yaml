# Two cells of effects.yaml, on the same data sets, to try it out.
version: 2
name: effects-quick
seed: 2014

report:
  title: Can the interval of an effect be trusted?
  trial: true
  figures: [losses]

simulation:
  replicates: 20
  reference: priorbench
  measures: [bias(treatment), coverage(treatment), mse(treatment), width(treatment)]
  methods:
    - {name: priorbench, fit: {keep: [treatment], impute: true}}
    - {name: no_guard, label: No guard, fit: {keep: [treatment], guard: false}}
    - name: likelihood
      label: Maximum likelihood
      function: effects_parts.py:maximum_likelihood
    - name: double_selection
      label: Double selection
      function: effects_parts.py:double_selection
  conditions:
    tall:
      label: Normal, 280 × 45
      n_train: 280
      sigma: 1
      beta: {pattern: random, p: 45}
      predictors: {kind: autoregressive, rho: 0.3}
      treatment: {effect: 0.6}
      vary:
        confounding:
          sparse: {beta.signals: 4, signal_sd: 1.2, treatment.confounding: 1.3}
          dense: {beta.signals: 45, signal_sd: 1.2, treatment.confounding: 1.3}
