# Does the interval of a slope that varies by patient cover? docs/groups.md has the table of:
#   priorbench run benchmarks/random_slopes.yaml
name: random-slopes-benchmark
seed: 34
simulation:
  replicates: 200
  block_size: 50
  measures: [bias(week), coverage(week), width(week)]
  methods:
    - {name: intercepts, fit: {formula: "y ~ . + (1 | patient)", keep: [week]}}
    - {name: slopes, fit: {formula: "y ~ . + (1 + week | patient)"}}
  conditions:
    normal: {generator: "groups.py:visits", options: {family: normal, slope_sd: 0.4}}
    binary: {generator: "groups.py:visits", options: {family: binomial, slope_sd: 0.4}}
    one slope: {generator: "groups.py:visits", options: {family: normal, slope_sd: 0}}
