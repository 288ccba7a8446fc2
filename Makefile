BIN := .venv/bin
identity = $(shell $(1) -c 'import sys; print(sys.version, sys.base_prefix)' 2> /dev/null)
IN_VENV := $(call identity,$(BIN)/python)
# .venv keeps its Python until PYTHON names another.
PYTHON ?= $(if $(IN_VENV),$(BIN)/python,python3)

.PHONY: quick smoke paper publish test test-slow slurm-check lint lock

ifneq ($(IN_VENV),$(call identity,$(PYTHON)))
.PHONY: .venv/installed
CLEAR := --clear
endif

quick smoke: .venv/installed
	$(BIN)/priorbench run $@ --quiet rules

paper: .venv/installed
	$(BIN)/priorbench run paper --quiet rules
	$(BIN)/priorbench verify results/paper-run --against results/paper

# The manifest records the commit, so it is made again first.
publish: .venv/installed
	@test -z "$$(git status --porcelain)" || { echo "Commit your changes first." >&2; exit 2; }
	$(BIN)/priorbench run paper --quiet rules --forcerun write_manifest
	$(BIN)/priorbench publish results/paper-run results/paper

test: .venv/installed
	$(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile

test-slow: .venv/installed
	$(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile -m slow

slurm-check: .venv/installed
	tests/cluster/with_slurm.sh timeout 1800 $(BIN)/pytest -m slurm

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/snakefmt --check Snakefile workflow
	$(BIN)/snakemake --lint --directory "$$(mktemp -d)" --snakefile Snakefile

.venv/installed: requirements.lock pyproject.toml
	@$(PYTHON) -c 'import sys; sys.version_info < (3, 11) and sys.exit("Python 3.11 or later is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv $(CLEAR) .venv
	$(BIN)/python -m pip install --quiet --no-deps --requirement requirements.lock
	$(BIN)/python -m pip install --quiet --no-deps --editable .
	touch $@

# Needs uv. The lock holds names and versions for every supported Python.
lock:
	uv pip compile pyproject.toml --extra dev --universal --python-version 3.11 \
		--no-header --no-annotate --output-file requirements.lock
