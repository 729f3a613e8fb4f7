$schema: "https://json-schema.org/draft/2020-12/schema"
description: >-
  An omicpanel config; config/README.md explains each key and gives its default. The names and
  parameters of methods are added from the package's registry when this is loaded.
type: object
additionalProperties: false
required: [analyses]
properties:
  analyses:
    type: object
    minProperties: 1
    propertyNames:
      pattern: "^[A-Za-z0-9_][A-Za-z0-9_.-]{0,99}$"
    additionalProperties:
      type: object
      additionalProperties: false
      required: [matrix, samples, label]
      properties:
        matrix: {type: string, minLength: 1, format: path}
        samples: {type: string, minLength: 1, format: path}
        label: {type: string, minLength: 1}
        subject: {type: string, minLength: 1}
        positive: {type: [string, "null"]}
        log: {type: string, enum: [auto, "yes", "no"]}
        log_offset: {type: number, exclusiveMinimum: 0}
        methods: {type: array, minItems: 1, items: {type: string}}
        parameters: {type: object}
        outer_folds: {type: integer, minimum: 2, maximum: 1000}
        inner_folds: {type: integer, minimum: 2, maximum: 1000}
        repeats: {type: integer, minimum: 1, maximum: 1000}
        seed: {type: integer, minimum: 0}
        repeats_per_job: {type: integer, minimum: 1}
        features:
          type: object
          additionalProperties: false
          properties:
            force: &names {type: array, items: {type: string, minLength: 1, format: name-or-path}}
            exclude: *names
            candidates: *names
        filter:
          type: object
          additionalProperties: false
          properties:
            min_detected: {type: number, minimum: 0, maximum: 1}
            impute: {type: string, enum: [median, minimum]}
            min_abundance: {type: [number, "null"]}
            variance_quantile: {type: number, minimum: 0, exclusiveMaximum: 1}
            score: {type: string, enum: [anova, awmsgl]}
            top: {type: [integer, "null"], minimum: 1}
            representatives: {type: [integer, "null"], minimum: 1}
        groups:
          type: object
          additionalProperties: false
          properties:
            kind: {type: string, enum: [kmeans, silhouette, cosine, gmt]}
            clusters: {type: [integer, "null"], minimum: 1}
            starts: {type: integer, minimum: 1, maximum: 100}
            neighbours: {type: integer, minimum: 1, maximum: 100}
            gmt: {type: [string, "null"], format: path}
        tuning:
          type: object
          additionalProperties: false
          properties:
            tolerance: {type: number, minimum: 0}
            max_features: {type: [integer, "null"], minimum: 1}
            classifier: {type: string, enum: [auto, ridge, svm, knn]}
            ridge: {type: number, minimum: 0.000001}
            svm_cost: {type: number, exclusiveMinimum: 0, maximum: 1000000}
            svm_gamma: {type: number, exclusiveMinimum: 0}
            knn_neighbours: {type: integer, minimum: 1}
