# The first Python on PATH that all dependencies have wheels for. Choose another with: make demo PYTHON=/path/to/python
SUITS := -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 15))'
PYTHON ?= $(shell for each in python3 python3.14 python3.13 python3.12 python3.11; do $$each $(SUITS) 2>/dev/null && echo $$each && break; done)
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --constraint constraints.txt --editable

.PHONY: install setup demo test lint parity bench

# zoneclf alone.
install: .venv/.program

# zoneclf with its extras and the test tools. On Linux, PyTorch brings CUDA.
setup: .venv/.installed

$(BIN)/pip:
	$(or $(PYTHON),$(error zoneclf needs Python 3.11 to 3.14, and PATH has none. Name one with PYTHON=/path/to/python)) -m venv .venv

.venv/.program: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) .
	touch $@

.venv/.installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) '.[dev]'
	touch .venv/.program $@

demo: install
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
