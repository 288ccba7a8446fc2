description: Prediction error of methods on simulated data.
type: object
additionalProperties: false
required: [replicates, methods, conditions]
properties:
  replicates: {$ref: "#/$defs/replicates"}
  max_replicates:
    description: Each cell grows, by whole blocks, until it has the precision or this many.
    $ref: "#/$defs/replicates"
  block_size:
    description: Replicates in one job and file.
    type: integer
    minimum: 1
    maximum: 10000
    default: 100
  standardize:
    description: Divide x and y by their sd before fitting. They are always centred.
    type: boolean
    default: true
  reference:
    description: The method that paired differences are taken against.
    $ref: "#/$defs/name"
  sampling: {$ref: "#/$defs/sampling", default: {}}
  timings:
    description: Add a table of the fits' times, which no rerun repeats exactly.
    type: boolean
  bootstrap:
    description: Intervals for penalised least squares, in the first replicates.
    type: object
    additionalProperties: false
    properties:
      replicates: {$ref: "#/$defs/replicates", default: 100}
      resamples: {type: integer, minimum: 40, maximum: 10000, default: 200}
  methods: {type: array, minItems: 1, maxItems: 100, items: {$ref: "#/$defs/method"}}
  measures:
    description: Built-in names, as pmse or bias(arm), or FILE.py:FUNCTION. By default a few that suit.
    type: array
    minItems: 1
    maxItems: 60
    items:
      type: [string, object]
      additionalProperties: false
      properties:
        function: {type: string}
        measure: {description: "Of an estimand or an extra, as in extra(penalty).", type: string}
        label: {$ref: "#/$defs/name"}
        better: {enum: [lower, higher]}
  partial:
    description: Conditions are left out, so a contrast or a measure may name what none has.
    type: boolean
  inherited:
    description: The study whose fits this one takes over. `priorbench challenge` writes it.
    type: object
    additionalProperties: false
    required: [name, manifest, fits, folder, files, redone, identical]
    properties:
      name: {$ref: "#/$defs/name"}
      manifest: {description: The SHA-256 of its manifest., type: string}
      fits: {description: That of its table of fits., type: string}
      folder: {description: It holds those two., type: string, pattern: "^inherited/copy-[0-9a-f]+$"}
      files: {description: "Those, and its own files.", type: array, items: {type: string}}
      redone: {description: The fits that were redone as a check., type: integer, minimum: 0}
      identical: {description: Those of them that gave the same digits., type: integer, minimum: 0}
      earlier:
        description: The studies that it inherited from in turn.
        type: array
        items:
          type: object
          additionalProperties: false
          required: [name, manifest]
          properties:
            name: {$ref: "#/$defs/name"}
            manifest: {type: string}
  estimands:
    description: Those that the report opens with.
    type: array
    minItems: 1
    maxItems: 12
    uniqueItems: true
    items: {type: string}
  contrasts:
    description: "Weighted sums of estimands to report on, by name, as in {gap: {x1: 1, x2: -1}}."
    type: object
    maxProperties: 100
    propertyNames: {$ref: "#/$defs/name"}
    additionalProperties:
      type: object
      minProperties: 1
      additionalProperties: {type: number}
  precision:
    description: The Monte Carlo error wanted, as a share of each mean or in each measure's units.
    type: [number, object]
    exclusiveMinimum: 0
    additionalProperties: {$ref: "#/$defs/positive"}
  conditions:
    type: object
    minProperties: 1
    maxProperties: 20000
    propertyNames: {$ref: "#/$defs/name"}
    additionalProperties: {$ref: "#/$defs/condition"}

$defs:
  sampling:
    type: object
    additionalProperties: false
    properties:
      ess: {description: Bulk ESS to reach., type: integer, minimum: 10, maximum: 1000000, default: 400}
      chains: {type: integer, minimum: 2, maximum: 64, default: 4}
      max_iterations:
        description: The cap for each chain.
        type: integer
        minimum: 20
        maximum: 1000000000
  vary:
    description: For each key, its values as a list or by name.
    type: object
    minProperties: 1
    maxProperties: 20
    additionalProperties: {type: [array, object], minItems: 1, minProperties: 1}
  method:
    description: A bare name stands for that method with its defaults.
    type: object
    additionalProperties: false
    required: [name]
    properties:
      name: {$ref: "#/$defs/name"}
      label: {$ref: "#/$defs/name"}
      prior: {description: "A built-in method or FILE.py:FUNCTION; by default the name.", type: string}
      code: {description: "The text of that file, filled in by priorbench.", type: string}
      function: {description: FILE.py:FUNCTION, type: string}
      estimator: {description: "MODULE:CLASS, or FILE.py:NAME", type: string}
      command: {type: array, minItems: 1, items: {type: string}}
      fit: {description: "The arguments of priorbench.fit, which gets each replicate's table.", type: object}
      select: {description: Those of priorbench.select., type: object}
      project: {description: Those of priorbench.project., type: object}
      inherited: {description: Its fits are those of the study in simulation.inherited., type: boolean}
      takes_table: {description: "The function is of (table, rng); filled in by priorbench.", type: boolean}
      options: {type: object, default: {}}
      vary: {$ref: "#/$defs/vary"}
      engine: {enum: [numba, pymc], default: numba}
      random_intercepts: {description: "If false, it ignores a condition's clusters.", type: boolean}
      oracle: {description: "It is given the true slopes and σ, and is never the best.", type: boolean}
      beyond: {description: "It is not the paper's: it is marked, and stays out of the verdicts.", type: boolean}
      validation: {description: It runs only where there are validation rows., type: boolean}
      timeout: {description: Seconds for one fit., type: number, exclusiveMinimum: 0, maximum: 2000000}
      seconds: {description: "A guess at one fit's time, to size jobs.", $ref: "#/$defs/positive"}
      family: {description: "The one that it assumes, if not the condition's.", type: string}
      families: {description: The only ones that it is for., type: array, minItems: 1, items: {type: string}}
      replicates:
        description: "Fewer than the study's: everywhere, or by condition, as in {wide: 8}."
        if: {type: object}
        then: {additionalProperties: {$ref: "#/$defs/replicates"}}
        else: {$ref: "#/$defs/replicates"}
      conditions:
        description: Run only in these conditions.
        type: array
        minItems: 1
        items: {$ref: "#/$defs/name"}
  listed_method:
    description: A name, FILE.py:FUNCTION for a prior, or a method as in a simulation.
    if: {type: object}
    then: {$ref: "#/$defs/method"}
    else: {type: string}
  pattern:
    type: object
    additionalProperties: false
    properties:
      pattern: {enum: [spaced, first, linear, decaying, random]}
      p: {type: integer, minimum: 1, maximum: 100000}
      signals: {type: integer, minimum: 0}
      df: {description: "Random slopes are Student t, with these degrees of freedom.", type: number, minimum: 1}
      size: {description: A factor on all the slopes., $ref: "#/$defs/positive"}
  errors:
    type: object
    additionalProperties: false
    properties:
      kind: {enum: [normal, student, contaminated, skewed, heteroscedastic]}
      df: {$ref: "#/$defs/positive"}
      share: {type: number, minimum: 0, maximum: 1}
      scale: {$ref: "#/$defs/positive"}
      skewness: {type: number, minimum: -100, maximum: 100, not: {const: 0}}
  real_predictors:
    type: object
    additionalProperties: false
    properties:
      kind: {const: table}
      standardize: {type: boolean}
      <<: &table
        path: {type: string}
        response: {type: string}
        formula: {type: string}
        drop: {type: [array, string], items: {type: string}}
        factors: {type: [array, string], items: {type: string}}
        drop_missing: {type: boolean}
        missing: {type: [array, string], items: {type: string}}
        separator: {type: string}
        decimal: {enum: [".", ","]}
        encoding: {type: string}
        sheet: {type: string}
        header_row: {type: integer, minimum: 0}
  figure:
    type: [string, object]
    additionalProperties: false
    properties:
      measure: {type: string}
      grid: {type: string}
      x: {description: A varied key., type: string}
      where: {description: The levels to show of other varied keys., type: object}
      methods: {type: array, minItems: 1, items: {type: string}}
      paired: {description: Show differences from the reference., type: boolean}
      log: {type: boolean}
      function: {description: FILE.py:FUNCTION, type: string}
      caption: {type: string}
  published_figures:
    description: "By measure: a number, or {value, se}."
    type: object
    additionalProperties:
      if: {type: object}
      then:
        type: object
        additionalProperties: false
        required: [value]
        properties:
          value: {type: number}
          se: {$ref: "#/$defs/positive"}
      else: {type: number}
  condition:
    type: object
    additionalProperties: false
    properties:
      label: {$ref: "#/$defs/name"}
      vary: {$ref: "#/$defs/vary"}
      beta:
        if: {type: object}
        then: {$ref: "#/$defs/pattern"}
        else: {$ref: "#/$defs/numbers"}
      sigma: {$ref: "#/$defs/positive"}
      snr: {description: βᵀΣβ/σ²; in place of sigma., $ref: "#/$defs/positive"}
      signal_sd: {description: "The slopes are scaled so that √(βᵀΣβ) is this.", $ref: "#/$defs/positive"}
      errors:
        if: {type: object}
        then: {$ref: "#/$defs/errors"}
        else: {$ref: "#/$defs/errors/properties/kind"}
      family: {type: string}
      link: {type: string}
      intercept: {type: number}
      dispersion: {description: A gamma's shape or a negative binomial's size., $ref: "#/$defs/positive"}
      censored: {description: "The share of times that are censored, in the cox family.", type: number, minimum: 0, maximum: 0.99}
      generator: {description: FILE.py:FUNCTION, type: string}
      options: {description: The generator's., type: object}
      response: {description: "The column of a generator's test table to predict; by default y.", type: string}
      treatment:
        description: A column whose effect is the estimand.
        type: object
        additionalProperties: false
        properties:
          effect: {type: number, minimum: -1.0e+12, maximum: 1.0e+12}
          kind: {enum: [binary, normal]}
          confounding: {description: "The sd of its own linear predictor; 0 randomises it.", type: number, minimum: -100, maximum: 100}
          weights: {description: "Of the first predictors in that; by default the slopes.", $ref: "#/$defs/numbers"}
      factors:
        description: For each factor, the effects of its levels A, B and so on.
        type: object
        minProperties: 1
        maxProperties: 100
        propertyNames: {pattern: "^[A-Za-z_][A-Za-z0-9_]{0,39}$"}
        additionalProperties: {type: array, minItems: 2, maxItems: 26, items: {type: number, minimum: -1.0e+12, maximum: 1.0e+12}}
      offset:
        description: The column exposure, whose log is normal and is added to the linear predictor.
        type: object
        additionalProperties: false
        properties:
          sd: {type: number, minimum: 0, maximum: 10}
      missing:
        description: Values that the training rows lack.
        type: object
        additionalProperties: false
        properties:
          columns: {type: array, minItems: 1, uniqueItems: true, items: {type: string}}
          share: {type: number, exclusiveMinimum: 0, exclusiveMaximum: 1}
          depends_on: {description: "Without any, they are missing completely at random.", type: array, items: {type: string}}
          strength: {description: "The log odds for one sd of their sum; by default 1.", type: number, minimum: -10, maximum: 10}
      data:
        type: object
        additionalProperties: false
        properties:
          <<: *table
          train_share: {type: number, exclusiveMinimum: 0, exclusiveMaximum: 1}
          folds: {description: Each replicate holds out one of these., type: integer, minimum: 2, maximum: 1000}
          learn_from:
            description: The rows that a formula's knots, centres and scales come from.
            enum: [training_rows, table]
      n_train: {type: integer, minimum: 3, maximum: 1000000}
      clusters:
        description: Groups of training rows that share a normal intercept. Test rows are in new ones.
        type: object
        additionalProperties: false
        properties:
          count: {type: integer, minimum: 2, maximum: 1000000}
          sd: {type: number, minimum: 0, maximum: 1.0e+100}
          shared: {description: So many of the first predictors are constant within each., type: integer, minimum: 0}
      n_val: {description: Rows for an own method to tune on., type: integer, minimum: 1, maximum: 1000000}
      n_test: {type: integer, minimum: 1, maximum: 1000000}
      predictors:
        if: {type: object, required: [kind], properties: {kind: {const: table}}}
        then: {$ref: "#/$defs/real_predictors"}
        else: {$ref: "#/$defs/predictors"}
      groups:
        description: One label for each predictor, for the group lasso.
        type: array
        items: {type: [string, integer]}
      p0: {description: The regularized horseshoe's guess., $ref: "#/$defs/positive"}
      replicates: {description: Fewer than the study's., $ref: "#/$defs/replicates"}
      methods:
        description: Run only these methods here.
        type: array
        minItems: 1
        items: {$ref: "#/$defs/name"}
      standardize: {description: In place of the study's., type: boolean}
      confirmed: {description: Whether it is known to be as its source had it., type: boolean}
      beyond: {description: "The condition is not the paper's.", type: boolean}
      published:
        description: For each method, someone else's means or medians, to set beside ours.
        type: object
        additionalProperties:
          type: object
          additionalProperties: false
          if: {anyOf: [{required: [means]}, {required: [medians]}]}
          else: {required: [median, se]}
          properties:
            median: {description: Of the PMSE., $ref: "#/$defs/positive"}
            se: {$ref: "#/$defs/positive"}
            means: {$ref: "#/$defs/published_figures"}
            medians: {$ref: "#/$defs/published_figures"}
            replicates: {description: Behind the figures that have no se., $ref: "#/$defs/replicates"}
            by: {description: Whose they are., $ref: "#/$defs/name"}
            differs: {description: Why the two need not agree., type: string}
            tested_by: {description: A method that has that difference., $ref: "#/$defs/name"}
      source: {description: "Where the condition comes from, for the report.", type: string}
