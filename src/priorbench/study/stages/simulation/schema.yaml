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

$defs:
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
