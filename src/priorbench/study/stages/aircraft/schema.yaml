description: The aircraft-damage Poisson regression.
type: object
additionalProperties: false
properties:
  ess: {type: integer, minimum: 100, maximum: 1000000, default: 10000}
