description: Heavy tails and the horseshoe's stability, in logistic regression.
type: object
additionalProperties: false
properties:
  replicates: {$ref: "#/$defs/replicates", default: 100}
