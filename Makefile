PYTHON ?= python3
BIN := .venv/bin

.PHONY: setup demo test lint parity bench

setup: .venv/.installed

.venv/.installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@

demo: setup
	$(BIN)/zoneclf demo

test: setup
	$(BIN)/pytest -q

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

parity: setup
	$(BIN)/python -m benchmarks.parity

bench: setup
	$(BIN)/python -m benchmarks $(or $(DATA),$(error Name the folder of real plans: make bench DATA=FOLDER))
