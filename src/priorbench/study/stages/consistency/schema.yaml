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
  glm:
    description: A logistic and a Poisson regression, with no intercept, under the robust prior.
    type: object
    additionalProperties: false
    default: {}
    properties:
      sample_sizes:
        type: array
        minItems: 2
        uniqueItems: true
        items: {type: integer, minimum: 30, maximum: 1000000}
        default: [30, 100, 300, 1000, 3000, 10000]
      beta:
        $ref: "#/$defs/numbers"
        maxItems: 6
        default: [0.6, 0.3, 0, 0, 0]
      predictors: {$ref: "#/$defs/predictors", default: {kind: equicorrelated, rho: 0.5}}
