description: The Hald and US crime data, worked through.
type: object
additionalProperties: false
properties: {}
