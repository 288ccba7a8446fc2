description: The margins by which the sources' claims are judged.
type: object
additionalProperties: false
properties:
  alike:
    description: The PMSE ratios to the reference that count as predicting alike.
    type: array
    minItems: 2
    maxItems: 2
    items: {$ref: "#/$defs/positive"}
    default: [0.95, 1.05]
  narrower: {description: A ratio of widths., $ref: "#/$defs/positive", default: 0.8}
  better: {description: A ratio of PMSE., $ref: "#/$defs/positive", default: 0.9}
  unstable: {description: A ratio of the gaps between two runs., $ref: "#/$defs/positive", default: 2}
  dic_tie: {description: A smaller gap in DIC is a tie., $ref: "#/$defs/positive", default: 2}
  reading:
    description: The relative error allowed in the log of a quoted factor.
    $ref: "#/$defs/positive"
    maximum: 1
    default: 0.25
