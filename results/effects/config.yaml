version: 2
name: effects
seed: 2014
report:
  title: Can the interval of an effect be trusted?
  question: Does the 95% interval of a kept effect cover, and at what cost in error?
  links: {All the studies and the guide: ../index.html}
  about: ['Each table has a treatment of two arms, and each method estimates its effect. priorbench is called as a user would call it, with the treatment kept from shrinkage. No constant of priorbench was chosen on these designs.', 'Under sparse confounding, four covariates drive both the treatment and the response. Under dense confounding all do. Under faint confounding, four drive the treatment strongly and the response so weakly that a method which looks only at the response will tend to miss them.', '“With intercepts” and “with slopes” add random effects of the centre. The refitted lasso is an unpenalised fit of the terms that the lasso keeps. “No guard” is the same prior without its protection against confounders that are shrunk away. Double selection is that of Belloni, Chernozhukov and Hansen (2014), written here from their rule for the penalty, and not by their own package. The unpenalised fits are by statsmodels. The two rivals that use the lasso do not run on times to event, missing values or centres.']
  figures: [losses]
simulation:
  replicates: 200
  block_size: 50
  timings: true
  reference: priorbench
  measures: [bias(treatment), coverage(treatment), mse(treatment), width(treatment)]
  methods:
  - name: priorbench
    fit:
      keep: [treatment]
      impute: true
    conditions: [tall, wide, binary, wide_binary, survival, bent, missing]
    options: {}
    engine: numba
  - name: no_guard
    label: No guard
    fit:
      keep: [treatment]
      guard: false
    conditions: [tall, wide, binary, wide_binary, survival]
    options: {}
    engine: numba
  - name: curves
    label: priorbench with curves
    fit:
      keep: [treatment]
      curves: true
    conditions: [bent]
    options: {}
    engine: numba
  - name: complete_cases
    label: Complete cases
    fit:
      keep: [treatment]
      drop_missing: true
    conditions: [missing]
    options: {}
    engine: numba
  - name: intercepts
    label: priorbench with intercepts
    fit:
      formula: y ~ . + (1 | centre)
      keep: [treatment]
    conditions: [by_centre, varying]
    options: {}
    engine: numba
  - name: slopes
    label: priorbench with slopes
    fit:
      formula: y ~ . + (1 + treatment | centre)
      keep: [treatment]
    conditions: [varying]
    options: {}
    engine: numba
  - name: likelihood
    label: Maximum likelihood
    function: effects_parts.py:maximum_likelihood
    conditions: [tall, binary, survival, bent, missing]
    seconds: 0.02
    options: {}
    engine: numba
    takes_table: true
  - name: mixed
    label: Mixed model
    function: effects_parts.py:mixed_model
    conditions: [by_centre, varying]
    seconds: 0.1
    options: {}
    engine: numba
    takes_table: true
  - name: lasso_refit
    label: Refitted lasso
    function: effects_parts.py:lasso_then_refit
    conditions: [tall, wide, binary, wide_binary, bent]
    seconds: 1
    options: {}
    engine: numba
    takes_table: true
  - name: double_selection
    label: Double selection
    function: effects_parts.py:double_selection
    conditions: [tall, wide, binary, wide_binary, bent]
    seconds: 0.02
    options: {}
    engine: numba
    takes_table: true
  conditions:
    tall:
      predictors: {kind: autoregressive, rho: 0.3}
      treatment: {effect: 0.6}
      label: Normal, 280 × 45
      n_train: 280
      sigma: 1
      beta: {pattern: random, p: 45}
      vary:
        confounding:
          none: {beta.signals: 4, signal_sd: 1.2, treatment.confounding: 0}
          sparse: {beta.signals: 4, signal_sd: 1.2, treatment.confounding: 1.3}
          dense: {beta.signals: 45, signal_sd: 1.2, treatment.confounding: 1.3}
          faint: {beta.signals: 4, signal_sd: 0.25, treatment.confounding: 2}
    wide:
      predictors: {kind: autoregressive, rho: 0.3}
      treatment: {effect: 0.6}
      label: Normal, 110 × 140
      n_train: 110
      sigma: 1
      beta: {pattern: random, p: 140}
      vary:
        confounding:
          none: {beta.signals: 4, signal_sd: 1.2, treatment.confounding: 0}
          sparse: {beta.signals: 4, signal_sd: 1.2, treatment.confounding: 1.3}
          dense: {beta.signals: 140, signal_sd: 1.2, treatment.confounding: 1.3}
          faint: {beta.signals: 4, signal_sd: 0.25, treatment.confounding: 2}
    binary:
      predictors: {kind: autoregressive, rho: 0.3}
      treatment: {effect: 0.6}
      label: Binary, 450 × 30
      family: binomial
      intercept: -0.7
      n_train: 450
      beta: {pattern: random, p: 30}
      vary:
        confounding:
          none: {beta.signals: 4, signal_sd: 1.2, treatment.confounding: 0}
          sparse: {beta.signals: 4, signal_sd: 1.2, treatment.confounding: 1.3}
          dense: {beta.signals: 30, signal_sd: 1.2, treatment.confounding: 1.3}
          faint: {beta.signals: 4, signal_sd: 0.25, treatment.confounding: 2}
    wide_binary:
      label: Binary, 100 × 110
      family: binomial
      intercept: -0.3
      n_train: 100
      beta: {pattern: random, p: 110, signals: 4}
      signal_sd: 1.2
      predictors: {kind: autoregressive, rho: 0.3}
      treatment: {effect: 0.6, confounding: 1.3}
    survival:
      predictors: {kind: autoregressive, rho: 0.3}
      treatment: {effect: 0.6}
      label: Time to event, 280 × 30
      family: cox
      censored: 0.35
      n_train: 280
      beta: {pattern: random, p: 30}
      vary:
        confounding:
          none: {beta.signals: 4, signal_sd: 1.2, treatment.confounding: 0}
          sparse: {beta.signals: 4, signal_sd: 1.2, treatment.confounding: 1.3}
          dense: {beta.signals: 30, signal_sd: 1.2, treatment.confounding: 1.3}
          faint: {beta.signals: 4, signal_sd: 0.25, treatment.confounding: 2}
    bent: {label: 'Non-linear confounding, 320 × 10', generator: effects_parts.py:bent}
    missing:
      label: Missing confounders, 180 × 5
      n_train: 180
      sigma: 1
      beta: [0.8, -0.6, 0.3, 0, 0]
      predictors: {kind: autoregressive, rho: 0.3}
      treatment: {effect: 0.6, confounding: 1.3}
      missing:
        columns: [x1, x2]
        share: 0.2
        depends_on: [y, treatment]
        strength: 1.5
    by_centre:
      label: Assigned by centre, 18 centres
      generator: effects_parts.py:centres
      options: {by_centre: true, effect_sd: 0}
    varying:
      label: Effect varies by centre, 18 centres
      generator: effects_parts.py:centres
      options: {by_centre: false, effect_sd: 0.6}
  standardize: true
  sampling: {ess: 400, chains: 4}
