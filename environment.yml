# Python and make come from conda-forge. The libraries come from the lock file, as they do for
# `make install`: PyEMD is not on conda-forge, and the stored outputs belong to those versions.
name: ringcast
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - make
  - pip
  - pip:
      - -r requirements.lock
      - -e .
