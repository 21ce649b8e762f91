format: jb-book
root: notebooks/index
parts:
  - caption: Start here
    chapters:
      - file: notebooks/learning_curves
      - file: notebooks/own_cohort
  - caption: Schulz et al. (2019)
    chapters:
      - file: notebooks/design
      - file: notebooks/reference_images
      - file: notebooks/superconductivity
      - file: notebooks/brain_measures
      - file: notebooks/cohorts
      - file: notebooks/voxels
      - file: notebooks/slices
      - file: notebooks/simpler_targets
  - caption: Guerdan et al. (2019)
    chapters:
      - file: notebooks/pipelines
      - file: notebooks/nineteen_models
      - file: notebooks/intelligence
      - file: notebooks/winners_curse
  - caption: Checks
    chapters:
      - file: notebooks/verdict
      - file: notebooks/forecast
      - file: notebooks/controls
      - file: book/methods
      - file: book/credits
  - caption: Manual
    chapters:
      - file: book/manual/install
      - file: book/manual/tables
      - file: book/manual/images
      - file: book/manual/biobanks
      - file: book/manual/options
      - file: book/manual/python
      - file: book/manual/own-model
      - file: book/manual/cluster
      - file: book/manual/run-folder
      - file: book/manual/book
      - file: book/manual/speed
      - file: book/manual/contributing
