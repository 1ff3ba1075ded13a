site_name: Hedgerow
site_description: Data science on group data
theme:
  name: material
  font: false
  palette:
    primary: teal
  features: [navigation.sections, content.code.copy]
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            docstring_style: numpy
            docstring_options: {warnings: true}
            show_source: false
            show_root_heading: true
            members_order: source
markdown_extensions: [tables, pymdownx.superfences, pymdownx.highlight, {toc: {permalink: true, toc_depth: 3}}]
validation:
  omitted_files: warn
  anchors: warn
nav:
  - First steps: index.md
  - choosing.md
  - migrating.md
  - Guides:
      - guides/report.md
      - guides/reading.md
      - guides/hypergraph.md
      - guides/structure.md
      - guides/drawing.md
      - guides/figures.md
      - guides/ranking.md
      - guides/clustering.md
      - guides/embedding.md
      - guides/classifying.md
      - guides/text.md
      - guides/patterns.md
      - guides/predicting.md
      - guides/dynamics.md
      - guides/synthetic.md
      - guides/comparing.md
      - guides/janus.md
      - guides/reconstructing.md
      - guides/scaling.md
  - Look up:
      - formats.md
      - limits.md
      - reference.md
      - glossary.md
  - Performance:
      - Across the board: performance.md
      - performance/peers.md
      - performance/formats.md
      - performance/ranking.md
      - performance/communities.md
      - performance/embedding.md
      - performance/text.md
      - performance/patterns.md
      - performance/prediction.md
      - performance/generators.md
      - performance/janus.md
      - performance/reconstruction.md
  - Contributing:
      - contributing.md
      - architecture.md
