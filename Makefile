PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

# These take minutes together, so only `make test-all` runs them.
SLOW := tests/test_accuracy.py::test_a_law_with_a_rate_is_found_in_any_units \
	tests/test_accuracy.py::test_a_robust_loss_finds_the_law_among_outliers \
	tests/test_chip_search.py::test_a_coarse_grid_gives_no_wave \
	tests/test_chip_search.py::test_a_curve_with_corners_gets_pieces \
	tests/test_chip_search.py::test_a_short_datasheet_table_gives_no_swings_between_its_rows \
	tests/test_chip_search.py::test_the_front_is_error_against_cost \
	tests/test_routines.py::test_no_input_is_undefined_and_predict_has_the_same_bits \
	tests/test_search.py::test_units_do_not_matter \
	tests/test_firmware.py::test_a_narrow_feature_is_followed_or_refused \
	tests/cli/test_reproduce_command.py::test_the_long_experiments_give_tables_and_plots \
	tests/test_big_tables.py::test_a_rare_state_that_the_sample_lacks_gets_its_term

.PHONY: demo test test-all lint tools

demo: $(VENV)/installed
	$(BIN)/python samples/demo.py

test: $(VENV)/installed-test tools
	$(BIN)/pytest --numprocesses 2 --dist loadfile $(addprefix --deselect=,$(SLOW))

test-all: SLOW :=
test-all: test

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
