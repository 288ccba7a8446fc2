description: The densities and shrinkage profiles of the built-in priors.
type: object
additionalProperties: false
properties:
  priors:
    type: array
    minItems: 1
    uniqueItems: true
    items: {$ref: "#/$defs/listed_method"}
    default:
      [ridge, student_t, lasso, elastic_net, group_lasso, hyperlasso, horseshoe,
       regularized_horseshoe, spike_slab]
