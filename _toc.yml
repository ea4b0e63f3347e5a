# A chapter is `notebooks/NAME`. Any other file is a page in book/.
format: jb-book
root: index
parts:
  - caption: Chapters
    chapters:
      - file: notebooks/bayes_decision
      - file: notebooks/rough_sets
      - file: notebooks/sequential_three_way
      - file: notebooks/context_tree
      - file: notebooks/scene_context
      - file: notebooks/dynamic_bayes
      - file: notebooks/your_data
  - caption: Manual
    chapters:
      - file: rerun
      - file: library
      - file: ledger
      - file: measurements
      - file: sources
