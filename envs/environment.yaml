# The jobs' environment under `--sdm conda`. Snakemake copies this file elsewhere, so it cannot refer to
# requirements.txt; a test keeps the two equal.
channels:
  - conda-forge
dependencies:
  - python=3.11
  - pip
  - pip:
      - h5py==3.16.0
      - isal==1.9.1
      - llvmlite==0.50.0
      - ncompress==1.0.2
      - numba==0.68.1
      - numpy==2.4.6
      - pillow==13.1.0
      - pooch==1.9.0
      - pyarrow==27.0.0
      - pydantic==2.14.4
      - pyscipopt==6.4.0
      - python-calamine==0.12.0
      - pyyaml==6.0.5
      - scipy==1.17.1
      - torch==2.14.1
      - torchvision==0.29.1
      - tqdm==4.70.2
      - xxhash==4.1.0
