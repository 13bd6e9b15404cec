import inspect
from dataclasses import replace

import numpy as np
import pytest
from programs import (
    ALL_OPERATORS,
    AWKWARD_NAMES,
    EXACT_OPERATORS,
    assert_same_bits,
    awkward_rows,
    one_operator,
    random_programs,
    special_pairs,
    well_conditioned,
)

from gpc import InputError, Model
from gpc.codegen.names import quote

INPUTS = ("a", "b", "c")


def exported(model):
    namespace = {}
    exec(model.to_python("f"), namespace)
    return namespace["f"]


def run_in_python(model, rows):
    function = exported(model)
    return np.array([function(*row) for row in rows])


def test_arithmetic_agrees_to_the_bit():
    models = [Model(program, INPUTS) for program in random_programs(1, 200, EXACT_OPERATORS)]
    models += [Model.from_formula(text, INPUTS) for text in ("a/0 + b/-0", "min(a, inf)", "a/nan", "1/0")]
    rows = awkward_rows(2, 100)
    for model in models:
        assert_same_bits(run_in_python(model, rows), model.predict(rows, backend="interpreter"), str(model))


@pytest.mark.parametrize("name", ALL_OPERATORS)
def test_operator_agrees_on_special_and_ordinary_values(name):
    model = Model(one_operator(name), INPUTS[:2])
    edge_of_exp = [[709.782712893384, 1], [np.nextafter(709.782712893384, 800), 1]]
    rows = np.concatenate([special_pairs(), awkward_rows(3, 100, 2), edge_of_exp])
    expected = model.predict(rows, backend="interpreter")
    np.testing.assert_allclose(run_in_python(model, rows), expected, rtol=1e-15, atol=5e-324)


def test_whole_programs_agree_on_well_conditioned_rows():
    rows = np.random.default_rng(5).uniform(0.1, 1, (40, 3))
    for program in random_programs(4, 150, largest=20):
        model, good = Model(program, INPUTS), rows[well_conditioned(program, rows)]
        expected = model.predict(good, backend="interpreter")
        np.testing.assert_allclose(run_in_python(model, good), expected, rtol=1e-9, err_msg=str(model))


def test_awkward_names_stay_text():
    formula = " + ".join(f"{weight}*abs({quote(name)})" for weight, name in enumerate(AWKWARD_NAMES))
    model = replace(Model.from_formula(formula, AWKWARD_NAMES), target='"""\nraise \\')
    rows = np.random.default_rng(6).normal(size=(5, len(AWKWARD_NAMES)))
    assert_same_bits(run_in_python(model, rows), model.predict(rows, backend="interpreter"))
    assert "Temp (°C)" in exported(model).__doc__


def test_parameters_resemble_the_names():
    function = exported(Model.from_formula("1", ["Temp (°C)", "a b", "a_b", "lambda", "2nd"]))
    assert list(inspect.signature(function).parameters) == ["Temp_C", "a_b_2", "a_b", "in_lambda", "x2nd"]


def test_narrow_integers_do_not_wrap():
    assert exported(Model.from_formula("a**2"))(np.int16(1000)) == 1e6


def test_small_formula_needs_no_helper():
    source = Model.from_formula("a/2.5 + 1").to_python()
    assert source.endswith("    return a/2.5 + 1.0\n")
    assert source.count("def ") == 1
    assert "import" not in source


def test_deep_formula_stays_within_the_limits_of_python():
    assert exported(Model.from_formula("1 - (" * 3000 + "a" + ")" * 3000))(7) == 7


@pytest.mark.parametrize("name", ["", "2f", "a b", "_div", "def", "math", "float"])
def test_bad_function_name_is_refused(name):
    with pytest.raises(InputError, match="function"):
        Model.from_formula("a").to_python(name)


def on_arrays(model):
    namespace = {}
    exec(model.to_python("f", arrays=True), namespace)
    return namespace["f"]


def test_the_numpy_form_agrees_to_the_bit():
    models = [Model(program, INPUTS) for program in random_programs(7, 200)]
    models += [Model(one_operator(name), INPUTS) for name in ALL_OPERATORS]
    models += [Model.from_formula(text, INPUTS) for text in ("1/0 + a", "min(a, inf)", "2.5", "a**0.5")]
    rows = np.vstack([awkward_rows(2, 100), np.c_[special_pairs(), special_pairs()[:, 0]]])
    for model in models:
        assert_same_bits(on_arrays(model)(*rows.T), model.predict(rows, backend="interpreter"), str(model))


def test_the_numpy_form_broadcasts_and_never_returns_its_input():
    function, column = on_arrays(Model.from_formula("np", ["np", "b"])), np.arange(3.0)[:, None]
    assert function(column, [1, 2]).tolist() == [[0, 0], [1, 1], [2, 2]]
    assert not np.shares_memory(function(column, 0), column)
