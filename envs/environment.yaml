# What the steps run in under `--software-deployment-method conda`. The library itself comes from the launcher.
channels:
  - conda-forge
dependencies:
  - python=3.11
  - h5py=3
  - jinja2=3.1
  - matplotlib-base>=3.10,<4
  - nibabel=5
  - numba=0.68
  - numpy=2.4
  - openpyxl=3.1
  - pandas=3
  - pydantic=2
  - pytorch>=2.13,<3
  - pytorch-lightning=2.6
  - pyyaml=6
  - scikit-learn=1.9
  - scipy=1.17
  - threadpoolctl=3
  - tqdm=4
  - pip
  - pip:
      - neuroCombat==0.2.12
      - umap-learn==0.6.1  # conda-forge's 0.5 lacks options that the simulation uses
