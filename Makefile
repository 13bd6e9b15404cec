PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test lint compilers

demo: $(VENV)/installed
	$(BIN)/python samples/demo.py

test: $(VENV)/installed-test compilers
	$(BIN)/pytest --numprocesses 2 --dist loadfile

# Where they cannot be installed, the tests that need them are skipped.
compilers:
	-tests/install-compilers

lint: $(VENV)/installed-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy -p gpc

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

$(VENV)/installed-%: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[$*]'
	touch $@
