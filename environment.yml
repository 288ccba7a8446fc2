# From the root of a clone:  micromamba create --file environment.yml
name: priorbench
# No `nodefaults`: conda can take it for a channel, which mirrors do not have.
channels:
  - conda-forge
dependencies:
  - python=3.11
  - pip
  - pip:
      - --requirement requirements.lock
      - --editable .
