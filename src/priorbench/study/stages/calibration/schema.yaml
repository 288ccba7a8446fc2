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
    items: {$ref: "#/$defs/listed_method"}
  families:
    description: Each prior is calibrated in each of these; by default in the normal family.
    type: array
    minItems: 1
    uniqueItems: true
    items: {type: string}
  clusters:
    description: The rows are in clusters, and the fits have random intercepts, or slopes too.
    enum: [true, false, slopes]
