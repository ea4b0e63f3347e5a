# conda env create -f environment.yml && conda activate reprolib && reprolib build
name: reprolib
channels:
  - conda-forge
dependencies:
  - python=3.11
  - pip
  - pip:
      - -c constraints.txt
      - -e .[dev]
