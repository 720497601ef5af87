PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint

demo: .venv/demo.installed
	$(BIN)/python examples/digits.py

test: .venv/test.installed
	$(BIN)/python -m pytest -q -n auto

lint: .venv/dev.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python tools/exports.py --check

.venv/%.installed: pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	$(BIN)/python -m compileall -q src
	touch $@
