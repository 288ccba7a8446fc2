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
    items: {$ref: "#/$defs/listed_method"}
  folds: {type: integer, minimum: 2, maximum: 100, default: 5}
