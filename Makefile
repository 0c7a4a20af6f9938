PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint benchmark messages

demo: .venv/.base
	$(BIN)/doings demo --out demo

test: lint
	$(BIN)/pytest -n 2 --dist loadfile

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmark: .venv/.dev
	$(BIN)/python -m benchmarks

messages: .venv/.base
	$(BIN)/python -m scripts.messages

.venv/.base: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/.dev: .venv/.base
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@
