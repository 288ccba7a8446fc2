# Do the intervals of `effect` cover? docs/effects.md has the table of:
#   priorbench run benchmarks/effects.yaml
#   priorbench table results/effects-benchmark --measures bias coverage --where estimand=difference
name: effects-benchmark
seed: 33
simulation:
  replicates: 200
  block_size: 50
  estimands: [difference, ratio]
  methods:
    - name: kept
      fit: {keep: [arm], effect: &arm {of: arm}}
      conditions: [binary, bent]
    - name: refitted
      fit: {effect: *arm}
      conditions: [binary]
    - name: shrunk
      fit: {effect: {of: arm, refit: false}}
      conditions: [binary]
    - name: with the interaction
      fit: {formula: "y ~ . + arm:x1", keep: [arm], effect: *arm}
      conditions: [interaction]
    - name: with groups
      fit: {formula: "y ~ . + (1 | centre)", keep: [arm], effect: *arm}
      conditions: [groups]
    - name: with the exposure
      fit: {family: poisson, exposure: time, keep: [arm], effect: *arm}
      conditions: [counts]
    - name: with curves
      fit: {curves: true, keep: [arm], effect: *arm}
      conditions: [bent]
  conditions:
    binary: {generator: "effects.py:binary"}
    interaction: {generator: "effects.py:binary", options: {interaction: 0.6}}
    groups: {generator: "effects.py:binary", options: {sd: 0.8}}
    counts: {generator: "effects.py:counts"}
    bent: {generator: "effects.py:bent"}
