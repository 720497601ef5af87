PYTHON ?= python3
BIN := .venv/bin
ON_EMULATED_GPU := tests/gpu tests/engine/test_kernels.py tests/engine/test_views.py tests/ops/test_fourier.py \
	tests/ops/test_pooling.py tests/arrays/test_sorting.py --deselect tests/engine/test_kernels.py::test_matmul \
	--deselect tests/engine/test_kernels.py::test_convolution

.PHONY: demo test lint

demo: .venv/demo.installed
	$(BIN)/python examples/digits.py

test: .venv/test.installed
	$(BIN)/python -m pytest -q -n auto
	test `uname` != Linux || $(BIN)/python -m pytest -q -n auto -p tests.gpu.emulated $(ON_EMULATED_GPU)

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
