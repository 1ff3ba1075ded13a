PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install -q --only-binary :all:

.PHONY: demo test lint lint-scripts docs

demo: .venv/package  ## Install Hedgerow, without extras, and write report.html
	$(BIN)/hedgerow report

test: .venv/development  ## Install everything, and run the tests
	OMP_NUM_THREADS=1 $(BIN)/pytest -q -n auto --dist worksteal

lint: .venv/development
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

lint-scripts: node_modules  ## Lint and type-check the page's script. Needs Node.js 26
	npm run --silent lint

docs: .venv/development  ## Build the manual into site/
	$(BIN)/mkdocs build --strict

node_modules: package-lock.json
	npm ci --no-audit --no-fund
	touch $@

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/package: pyproject.toml | $(BIN)/python
	$(INSTALL) -e .
	touch $@

.venv/development: pyproject.toml requirements-dev.txt requirements-no-deps.txt | $(BIN)/python
	$(INSTALL) --no-compile -r requirements-dev.txt -e .
	$(INSTALL) --no-deps -r requirements-no-deps.txt
	touch $@ .venv/package
