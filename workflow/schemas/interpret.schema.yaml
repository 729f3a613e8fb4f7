description: >-
  The key `interpret` of an analysis. A stage runs if its key is present. docs/biology.md explains
  each key and gives its default.
type: object
additionalProperties: false
properties:
  method: &word {type: string, minLength: 1}
  top: {type: integer, minimum: 1, maximum: 2000}
  discovery: &words {type: array, items: *word}
  genes: &genes {type: array, minItems: 1, items: {type: string, minLength: 1, format: name-or-path}}
  network:
    type: object
    additionalProperties: false
    properties:
      genes: *genes
      edges: &path {type: [string, "null"], format: path}
      string: {type: string, enum: [api, bulk]}
      species: &count {type: integer, minimum: 1}
      min_score: {type: number, minimum: 0, maximum: 1}
      hubs: *count
      weights:
        type: object
        additionalProperties: false
        properties:
          Degree: &weight {type: number, minimum: 0}
          MCC: *weight
          MNC: *weight
          Closeness: *weight
          BottleNeck: *weight
          EcCentricity: *weight
          Radiality: *weight
          EPC: *weight
          Betweenness: *weight
          Stress: *weight
  survival:
    type: object
    additionalProperties: false
    properties:
      genes: *genes
      alpha: &level {type: number, exclusiveMinimum: 0, exclusiveMaximum: 1}
      study: &text {type: [string, "null"]}
      profile: *word
      endpoint: {type: string, enum: [OS, PFS, DFS, DSS]}
      time: *text
      event: *text
      event_value: *text
      matrix: *path
      geo: *text
      platform: *text
      samples: *path
      feature_table: *path
      matrix_tab: *text
      samples_tab: *text
      where: *words
      exclude_samples: *words
      subject: *word
      replicates: *text
      log: {type: string, enum: [auto, "yes", "no"]}
      normalise: {type: string, enum: [auto, none, counts, median]}
  subsets:
    type: object
    additionalProperties: false
    properties:
      genes: *genes
      folds: {type: integer, minimum: 2, maximum: 1000}
      neighbours: {type: integer, minimum: 1, maximum: 100}
  alterations:
    type: object
    additionalProperties: false
    properties:
      genes: *genes
      study: *text
      table: *path
      neighbours: {type: integer, minimum: 1, maximum: 100}
  drugs:
    type: object
    additionalProperties: false
    properties:
      genes: *genes
      table: *path
  enrichment:
    type: object
    additionalProperties: false
    properties:
      genes: *genes
      methods: *words
      panels: &paths {type: array, items: {type: string, minLength: 1, format: path}}
      collections: {type: array, items: {type: string, enum: [go, reactome, kegg, hallmark]}}
      release: {type: string}
      gmt: *paths
      min_size: *count
      max_size: *count
      fdr: *level
