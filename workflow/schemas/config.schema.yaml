# Each stage adds its own section, from the schema.yaml in its folder.
$schema: https://json-schema.org/draft/2020-12/schema
title: A priorbench study
type: object
additionalProperties: false
required: [name, seed]
properties:
  version: {description: The format of the config., enum: [1, 2]}
  name: {description: Names the report and the default folder., $ref: "#/$defs/name"}
  seed: {description: The root of all random numbers., type: integer, minimum: 0}
  authors:
    description: Named in the report and in a published copy.
    type: array
    minItems: 1
    maxItems: 200
    uniqueItems: true
    items:
      type: object
      additionalProperties: false
      required: [name]
      properties:
        name: {description: 'As "Family, Given".', type: string, pattern: '^\s*[^\s,]', maxLength: 200}
        orcid: {type: string, maxLength: 40}
        affiliation: {type: string, minLength: 1, maxLength: 300}
  licence: {description: The SPDX identifier of the results' licence., type: string, maxLength: 80}
  files:
    description: Further files that your own code reads.
    type: array
    maxItems: 1000
    items: {type: string}
  real_data:
    description: Of version 1, and read as conditions of the simulation.
    type: object
    additionalProperties: false
    properties:
      datasets: {type: array, minItems: 1, uniqueItems: true, items: {enum: [diabetes, permeability_qsar]}}
      priors: {type: array, minItems: 2, uniqueItems: true, items: {$ref: "#/$defs/listed_method"}}
      folds: {type: integer, minimum: 2, maximum: 100}
  report:
    type: object
    additionalProperties: false
    properties:
      title: {type: string, minLength: 1, maxLength: 300}
      question: {description: The question that the page opens with., type: string, minLength: 1, maxLength: 500}
      links:
        description: "Links under the title, as label: address. An address is relative, or starts with http:// or https://."
        type: object
        maxProperties: 10
        propertyNames: {minLength: 1, maxLength: 200}
        additionalProperties:
          type: string
          maxLength: 2000
          # A colon before the first slash would make a scheme, and javascript: is one.
          pattern: '^(https?://\S|[^:]+$|[^:/?#]*[/?#])'
      aims: {description: What the study sets out to learn., type: string, minLength: 1, maxLength: 5000}
      about:
        description: Paragraphs that say what the study is for.
        type: array
        maxItems: 20
        items: {type: string, maxLength: 5000}
      trial: {description: The page warns against drawing conclusions., type: boolean}
      black_and_white: {type: boolean}
      figures:
        description: The simulation's figures; by default one for each measure and grid.
        type: array
        maxItems: 60
        items: {$ref: "#/$defs/figure"}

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
  predictors:
    type: object
    additionalProperties: false
    required: [kind]
    properties:
      kind: {enum: [independent, equicorrelated, autoregressive, grouped]}
      rho: {type: number, exclusiveMinimum: -1, exclusiveMaximum: 1}
      blocks: {type: array, minItems: 1, items: {type: integer, minimum: 1}}
      noise: {$ref: "#/$defs/positive"}
