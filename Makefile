PYTHON ?= python3
BIN := .venv/bin

DATA ?= ../shared/data
BENCHMARKS ?= commands parse tables gedcom encoders similar_pairs catalog thresholds study nickname variants lists scripts search link trust abe publishing \
	reconstitute merge adapters splink_lift web spark

.PHONY: demo test lint bench models

demo: .venv/installed
	$(BIN)/byname search "Peggy Barns" examples/tree.ged examples/census.csv --top 5
	$(BIN)/byname link examples/baptisms.csv examples/census.csv
	$(BIN)/byname reconstitute examples/parish/baptisms.csv examples/parish/marriages.csv examples/parish/burials.csv --families

test: .venv/installed-dev
	$(BIN)/pytest

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/installed-dev
	$(BIN)/python -m pip install --quiet --editable ".[bench]"
	set -e; for name in $(BENCHMARKS); do printf '\n# %s\n' $$name; $(BIN)/python bench/$$name.py --data $(DATA) $(BENCH); done

models: .venv/installed-dev
	$(BIN)/byname train shipped $(DATA)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@ .venv/installed
