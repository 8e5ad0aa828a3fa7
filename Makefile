PYTHON ?= python3
BIN := .venv/bin
# Tests start hundreds of processes, and each would compile the product anew.
unexport PYTHONDONTWRITEBYTECODE
# There is a test process for each core already, and idle BLAS threads spin.
test test-integration: export OPENBLAS_NUM_THREADS = 1

.PHONY: install demo test test-integration lint docs pictures

install: .venv/.has-product

demo: install
	$(BIN)/kb demo

test: .venv/.has-dev
	$(BIN)/pytest --numprocesses 2 --dist loadfile

# Needs the programs that .ci/run installs. Three at a time, since several tests mostly wait; and in
# conftest.py's order, since pytest would leave the long single tests for last.
test-integration: .venv/.has-celery .venv/.has-dev .venv/.has-integration
	$(BIN)/pytest -m integration --numprocesses 3 --dist loadfile --no-loadscope-reorder

lint: .venv/.has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The reference pages that are generated from the code.
docs: install
	$(BIN)/python -m kb_assets_tests.reference

pictures: .venv/.has-integration
	$(BIN)/python -m kb_assets_tests.pictures

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/.has-product: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	@touch $@

# Python compiles the few modules that are used; pip would compile all of torch.
.venv/.has-%: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --no-compile --editable '.[$*]'
	@touch $@
