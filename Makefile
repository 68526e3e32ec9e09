PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
READY := $(VENV)/.ready
PYTEST := $(BIN)/python -m pytest -n auto --maxprocesses 8 --dist worksteal -q -rfEs

# Modules are compiled once, when they are first used: most of what pip installs never is.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: help demo test test-slow test-long sweep-account lint soak replay bench extracts docs lock clean

help:
	@sed -n 's/^\([a-z-]*\):.*## \(.*\)/make \1	\2/p' Makefile

demo: $(READY) ## walk a throwaway repository through a story, against a local AWS emulator
	$(BIN)/python fixtures/demo.py

test: $(READY) ## run the quick tests, which need only Python and git
	$(PYTEST) -m 'not slow'

test-slow: $(READY) ## run the slow tests, and say which were skipped for want of a program
	$(PYTEST) -m 'slow and not long'

test-long: $(READY) ## run the slow tests that CI has no time for
	$(PYTEST) -m long

sweep-account: $(READY) ## sweep the AWS types on the real scratch account ACCOUNT=ID; SWEEP=--help lists the options
	$(BIN)/python -m tests.account --account '$(ACCOUNT)' $(SWEEP)

lint: $(READY) ## ruff, strict mypy and the direction of imports
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

soak: $(READY) ## check 10,000 random histories
	PYTHONPATH=tests/support/memory $(BIN)/python -m tests.soak

replay: $(READY) ## feed recorded AWS replies to every type's reads: RECORDINGS=FOLDER, and optionally TYPES='vpc subnet'
	$(BIN)/python -m tests.replay "$(RECORDINGS)" $(TYPES)

bench: $(READY) ## measure against OpenTofu, into docs/performance.md; BENCH=--help lists the options
	$(BIN)/python -m compileall -q gitstate providers benchmarks
	$(BIN)/python -m benchmarks $(BENCH)

extracts: $(READY) ## add what the installed botocore has to the declared AWS types' committed shapes
	$(BIN)/python -m gitstate_aws.declared.extraction $(EXTRACTS)
	$(BIN)/python -m tests.providers.aws.names

docs: $(READY) ## regenerate the reference pages from the types' metadata
	$(BIN)/python docs/generate.py
	$(BIN)/python docs/generate_terraform_types.py

lock: ## pin the development dependencies again; needs uv
	uv pip compile --quiet --universal --python-version 3.11 --extra dev --no-header --no-annotate \
		pyproject.toml -o requirements-dev.lock

clean: ## remove the virtual environment and caches
	rm -rf $(VENV) build dist *.egg-info .mypy_cache .ruff_cache .pytest_cache .hypothesis .import_linter_cache

$(READY): pyproject.toml requirements-dev.lock
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --no-compile --requirement requirements-dev.lock
	$(BIN)/python -m pip install --quiet --no-deps --no-build-isolation --editable .
	touch $@
