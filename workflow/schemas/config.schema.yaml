$schema: https://json-schema.org/draft/2020-12/schema
title: A priorbench study
type: object
additionalProperties: false
required: [name, seed]
properties:
  version: {description: The format of the config., enum: [1], default: 1}
  name: {description: Names the report and the default folder., $ref: "#/$defs/name"}
  seed: {description: The root of all random numbers., type: integer, minimum: 0}
  simulation:
    description: Prediction error of methods on simulated data.
    type: object
    additionalProperties: false
    required: [replicates, methods, conditions]
    properties:
      replicates: {$ref: "#/$defs/replicates"}
      block_size:
        description: Replicates in one job and file.
        type: integer
        minimum: 1
        maximum: 10000
        default: 100
      standardize:
        description: Divide x and y by their sd before fitting. They are always centred.
        type: boolean
        default: true
      reference:
        description: The method that paired differences are taken against.
        $ref: "#/$defs/name"
      sampling: {$ref: "#/$defs/sampling", default: {}}
      bootstrap:
        description: Intervals for penalised least squares, in the first replicates.
        type: object
        additionalProperties: false
        properties:
          replicates: {$ref: "#/$defs/replicates", default: 100}
          resamples: {type: integer, minimum: 40, maximum: 10000, default: 200}
      methods: {$ref: "#/$defs/methods"}
      conditions:
        type: object
        minProperties: 1
        maxProperties: 100
        propertyNames: {$ref: "#/$defs/name"}
        additionalProperties: {$ref: "#/$defs/condition"}
  prior_shapes:
    description: The densities and shrinkage profiles of the built-in priors.
    type: object
    additionalProperties: false
    properties: {}
  zou_hastie:
    description: The classical lasso and ridge in Example 1 of Zou and Hastie (2005).
    type: object
    additionalProperties: false
    properties:
      replicates: {$ref: "#/$defs/replicates", minimum: 10, default: 500}
  real_data:
    description: The priors cross-validated on real data.
    type: object
    additionalProperties: false
    properties:
      datasets:
        type: array
        minItems: 1
        uniqueItems: true
        items: {enum: [diabetes, permeability_qsar]}
        default: [diabetes]
      priors:
        description: By default, the built-in ones that need no groups.
        type: array
        minItems: 2
        uniqueItems: true
        items: {type: string}
      folds: {type: integer, minimum: 2, maximum: 100, default: 5}
  claims:
    description: The margins by which the sources' claims are judged.
    type: object
    additionalProperties: false
    properties:
      alike:
        description: The PMSE ratios to the reference that count as predicting alike.
        type: array
        minItems: 2
        maxItems: 2
        items: {$ref: "#/$defs/positive"}
        default: [0.95, 1.05]
      narrower: {description: A ratio of widths., $ref: "#/$defs/positive", default: 0.8}
      better: {description: A ratio of PMSE., $ref: "#/$defs/positive", default: 0.9}
      dic_tie: {description: A smaller gap in DIC is a tie., $ref: "#/$defs/positive", default: 2}
      reading:
        description: The relative error allowed in the log of a quoted factor.
        $ref: "#/$defs/positive"
        maximum: 1
        default: 0.25
  calibration:
    description: Simulation-based calibration of the compiled samplers.
    type: object
    additionalProperties: false
    properties:
      replicates: {$ref: "#/$defs/replicates", minimum: 50, default: 200}
      priors:
        description: All the built-in ones by default.
        type: array
        minItems: 1
        uniqueItems: true
        items: {type: string}
  consistency:
    description: The posterior probability of the true model as n grows.
    type: object
    additionalProperties: false
    properties:
      replicates: {$ref: "#/$defs/replicates", minimum: 2, default: 50}
      sample_sizes:
        type: array
        minItems: 2
        uniqueItems: true
        items: {type: integer, minimum: 4, maximum: 1000000}
        default: [20, 50, 100, 300, 1000, 3000, 10000, 30000, 100000]
      beta:
        description: The sparse truth. The null is always run beside it.
        $ref: "#/$defs/numbers"
        maxItems: 12
        default: [3, 1.5, 0, 0, 2, 0, 0, 0]
      sigma: {$ref: "#/$defs/positive", default: 3}
      predictors: {$ref: "#/$defs/predictors", default: {kind: equicorrelated, rho: 0.5}}
  criteria:
    description: The seven criteria for model-choice priors.
    type: object
    additionalProperties: false
    properties:
      replicates: {$ref: "#/$defs/replicates", minimum: 20, default: 100}
  examples:
    description: The Hald and US crime data, worked through.
    type: object
    additionalProperties: false
    properties: {}
  aircraft:
    description: The aircraft-damage Poisson regression.
    type: object
    additionalProperties: false
    properties:
      ess: {type: integer, minimum: 100, maximum: 1000000, default: 10000}

$defs:
  name: {type: string, minLength: 1, maxLength: 80}
  positive: {type: number, exclusiveMinimum: 0, maximum: 1.0e+12}
  replicates: {type: integer, minimum: 1, maximum: 100000}
  numbers:
    description: "An entry may be a run, as in {value: 0, times: 15}."
    type: array
    minItems: 1
    maxItems: 20000
    items: {type: number, minimum: -1.0e+12, maximum: 1.0e+12}
  sampling:
    type: object
    additionalProperties: false
    properties:
      ess: {description: Bulk ESS to reach., type: integer, minimum: 10, maximum: 1000000, default: 400}
      chains: {type: integer, minimum: 2, maximum: 64, default: 4}
      max_iterations:
        description: The cap for each chain.
        type: integer
        minimum: 20
        maximum: 1000000000
  methods:
    type: array
    minItems: 1
    maxItems: 100
    items:
      description: A bare name stands for that method with its defaults.
      type: object
      additionalProperties: false
      required: [name]
      properties:
        name: {$ref: "#/$defs/name"}
        prior: {description: "A built-in method or FILE.py:FUNCTION; by default the name.", type: string}
        code: {description: "The text of that file, filled in by priorbench.", type: string}
        options: {type: object, default: {}}
        engine: {enum: [numba, pymc], default: numba}
        replicates: {description: Fewer than the study's., $ref: "#/$defs/replicates"}
        conditions:
          description: Run only in these conditions.
          type: array
          minItems: 1
          items: {$ref: "#/$defs/name"}
  condition:
    type: object
    additionalProperties: false
    required: [beta, sigma, n_train, n_test]
    properties:
      beta: {$ref: "#/$defs/numbers"}
      sigma: {$ref: "#/$defs/positive"}
      n_train: {type: integer, minimum: 3, maximum: 1000000}
      n_test: {type: integer, minimum: 1, maximum: 1000000}
      predictors: {$ref: "#/$defs/predictors", default: {kind: independent}}
      groups:
        description: One label for each predictor, for the group lasso.
        type: array
        items: {type: [string, integer]}
      p0: {description: The regularized horseshoe's guess., $ref: "#/$defs/positive"}
      replicates: {description: Fewer than the study's., $ref: "#/$defs/replicates"}
      methods:
        description: Run only these methods here.
        type: array
        minItems: 1
        items: {$ref: "#/$defs/name"}
      beyond: {description: "The condition is not the paper's.", type: boolean}
      published:
        description: Someone else's median PMSE for each method, to set beside ours.
        type: object
        additionalProperties:
          type: object
          additionalProperties: false
          required: [median, se]
          properties:
            median: {$ref: "#/$defs/positive"}
            se: {$ref: "#/$defs/positive"}
            differs: {description: Why the two need not agree., type: string}
      source: {description: "Where the condition comes from, for the report.", type: string}
  predictors:
    type: object
    additionalProperties: false
    required: [kind]
    properties:
      kind: {enum: [independent, equicorrelated, autoregressive, grouped]}
      rho: {type: number, exclusiveMinimum: -1, exclusiveMaximum: 1}
      blocks: {type: array, minItems: 1, items: {type: integer, minimum: 1}}
      noise: {$ref: "#/$defs/positive"}
