PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test lint tools

demo: $(VENV)/installed
	$(BIN)/python samples/demo.py

test: $(VENV)/installed-test tools
	$(BIN)/pytest --numprocesses 2 --dist loadfile

# Where they cannot be installed, the tests that need them are skipped.
tools:
	-tests/install-tools

lint: $(VENV)/installed-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy -p gpc

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

# Most of these packages' modules are never imported, and compiling them all takes a minute.
$(VENV)/installed-%: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --no-compile --editable '.[$*]'
	touch $@
