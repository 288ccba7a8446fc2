BIN := .venv/bin
identity = $(shell $(1) -c 'import sys; print(sys.version, sys.base_prefix)' 2> /dev/null)
IN_VENV := $(call identity,$(BIN)/python)
# .venv keeps its Python until PYTHON names another.
PYTHON ?= $(if $(IN_VENV),$(BIN)/python,python3)

STUDIES := paper noise sparsity real effects
CHALLENGED := noise sparsity real
SMALL := quick smoke noise-quick sparsity-quick real-quick effects-quick

.PHONY: $(SMALL) $(STUDIES) rivals verify publish publish-rivals guide examples site test test-slow slurm-check lint lock

ifneq ($(IN_VENV),$(call identity,$(PYTHON)))
.PHONY: .venv/installed
CLEAR := --clear
endif

$(SMALL): .venv/installed
	$(BIN)/priorbench run $@ --quiet rules

$(STUDIES): .venv/installed
	$(BIN)/priorbench run $@ --out results/$@-run --quiet rules
	$(BIN)/priorbench verify results/$@-run --against results/$@

# Outside rivals, as challenges to the published copies. SuSiE needs Rscript with susieR.
NUMERIC := families: [normal, student]
# Starting R for each of the 1,200 smallest data sets would take longer than all the other fits.
SUSIE_IN_noise := , conditions: [medium, wide]
RIVALS = \
	--method '{name: susie, label: SuSiE, command: [Rscript, workflow/rivals/susie.R], seconds: 1.5, $(NUMERIC)$(SUSIE_IN_$s)}' \
	--method '{name: mcp, label: MCP, function: "workflow/rivals/penalties.py:mcp", seconds: 0.5, $(NUMERIC)}' \
	--method '{name: adaptive_lasso, label: Adaptive lasso, function: "workflow/rivals/penalties.py:adaptive_lasso", seconds: 0.2, $(NUMERIC)}'
CHALLENGE = $(BIN)/priorbench challenge results/$s $(RIVALS) --trust --out results/$s-rivals-run
rivals: .venv/installed-dev
	$(foreach s,$(CHALLENGED),$(CHALLENGE) &&) true
	$(foreach s,$(CHALLENGED),$(BIN)/priorbench verify results/$s-rivals-run --against results/$s-rivals &&) true

verify: .venv/installed
	$(foreach s,$(STUDIES) $(CHALLENGED:=-rivals),$(BIN)/priorbench verify results/$s &&) true

# The report and the manifest name the commit, so they are made again, while the tree is clean.
IS_CLEAN = @test -z "$$(git status --porcelain)" || { echo "Commit your changes first." >&2; exit 2; }
publish: .venv/installed
	$(IS_CLEAN)
	$(foreach s,$(STUDIES),$(BIN)/priorbench run $s --out results/$s-run --quiet rules --forcerun write_report &&) true
	$(foreach s,$(STUDIES),$(BIN)/priorbench publish results/$s-run results/$s &&) true
	@echo "Commit the copies, and then: make publish-rivals"

# A challenge names its parent's checksum, so it follows the parent.
publish-rivals: .venv/installed-dev
	$(IS_CLEAN)
	$(foreach s,$(CHALLENGED),$(CHALLENGE) &&) true
	$(foreach s,$(CHALLENGED),$(BIN)/priorbench publish results/$s-rivals-run results/$s-rivals &&) true
	$(MAKE) guide

guide: .venv/installed
	$(BIN)/python scripts/write_guide.py

examples: .venv/installed
	$(BIN)/python scripts/write_examples.py

site: .venv/installed-dev
	$(BIN)/mkdocs build

test: .venv/installed-dev
	$(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile

test-slow: .venv/installed-dev
	$(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile -m slow
	$(BIN)/pytest -n auto --maxprocesses 4 -m hypothesis --hypothesis-profile thorough

slurm-check: .venv/installed-dev
	tests/cluster/with_slurm.sh timeout 1800 $(BIN)/pytest -m slurm

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/snakefmt --check Snakefile workflow
	$(BIN)/snakemake --lint --directory "$$(mktemp -d)" --snakefile Snakefile

# uv takes seconds where pip takes minutes, but only pip knows of a mirror in pip's own settings.
install = $(BIN)/uv pip install --python $(BIN)/python --quiet --no-deps $(1) \
	|| $(BIN)/python -m pip install --quiet --no-deps $(1)

.venv/installed: requirements.lock pyproject.toml
	@$(PYTHON) -c 'import sys; sys.version_info < (3, 11) and sys.exit("Python 3.11 or later is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv $(CLEAR) .venv
	$(BIN)/python -m pip install --quiet --constraint requirements-dev.lock uv
	$(call install,--requirement requirements.lock --editable .)
	touch $@

.venv/installed-dev: .venv/installed requirements-dev.lock
	$(call install,--requirement requirements-dev.lock)
	touch $@

# The locks hold names and versions for every supported Python. The second is part of the first.
LOCK := $(BIN)/uv pip compile pyproject.toml --quiet --universal --python-version 3.11 --no-header --no-annotate
lock:
	$(LOCK) --extra dev --output-file requirements-dev.lock
	$(LOCK) --constraint requirements-dev.lock --output-file requirements.lock
	$(BIN)/python scripts/write_environment.py > workflow/envs/priorbench.yaml
