PYTHON ?= python3
VENV ?= .venv
SEED ?= 0
BIN = $(VENV)/bin

.PHONY: demo test pages engines lowest lint bench coverage docs site

demo: $(VENV)/.has-offdiag
	@$(BIN)/offdiag report examples/digits.csv

test: $(VENV)/.has-test
	$(BIN)/python -m pytest -q -n auto --ignore tests/pages --ignore tests/engines

pages: $(VENV)/.has-test $(VENV)/.has-browser node_modules
	OFFDIAG_NEEDS_BROWSER=1 $(BIN)/python -m pytest -q -n auto tests/pages

engines: $(VENV)/.has-test $(VENV)/.has-engines
	$(BIN)/python -m pytest -q tests/engines

# The tests, and Spark's, with the oldest version that pyproject.toml allows of each dependency.
lowest:
	$(PYTHON) -m venv $(VENV)-lowest
	$(PYTHON) .ci/floors.py > $(VENV)-lowest/floors.txt
	$(VENV)-lowest/bin/python -m pip install -q -c $(VENV)-lowest/floors.txt -e ".[test,spark]"
	$(VENV)-lowest/bin/python -m pytest -q -n auto --ignore tests/pages --ignore tests/engines
	$(VENV)-lowest/bin/python -m pytest -q tests/engines/test_spark.py

lint: $(VENV)/.has-lint node_modules
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	npx biome ci

bench: $(VENV)/.has-bench
	$(PYTHON) -m venv .venv-peers
	.venv-peers/bin/python -m pip install -q erroranalysis pysubgroup shap
	$(BIN)/python -m benchmarks

coverage: $(VENV)/.has-offdiag
	OMP_NUM_THREADS=1 $(BIN)/python -m benchmarks.coverage $(SEED)

docs: $(VENV)/.has-docs
	$(BIN)/python docs/make_reference.py
	$(BIN)/python examples/make_pictures.py
	$(MAKE) site

site: $(VENV)/.has-docs
	$(BIN)/sphinx-build -q -W --keep-going docs site

node_modules: package.json
	npm install --no-package-lock --no-audit --no-fund --silent
	@touch $@

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.has-offdiag: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e .
	@touch $@

$(VENV)/.has-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e ".[$*]"
	@touch $@
