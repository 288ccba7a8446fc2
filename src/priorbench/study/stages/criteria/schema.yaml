description: The seven criteria for model-choice priors.
type: object
additionalProperties: false
properties:
  replicates: {$ref: "#/$defs/replicates", minimum: 20, default: 100}
