name: tests
on: [push, pull_request]
permissions:
  contents: read

jobs:
  pinned:
    name: Python 3.11, pinned versions, PyMC 5
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: bash .ci/run

  newest:
    name: Python 3.12, newest versions, PyMC 6
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: python -m pip install --editable ".[dev]" "pymc>=6"
      - run: python -m pytest -n auto --dist loadfile
