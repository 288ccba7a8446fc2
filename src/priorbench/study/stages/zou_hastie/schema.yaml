description: The classical lasso and ridge in Example 1 of Zou and Hastie (2005).
type: object
additionalProperties: false
properties:
  replicates: {$ref: "#/$defs/replicates", minimum: 10, default: 500}
