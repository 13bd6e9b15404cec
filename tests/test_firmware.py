"""What users are promised of fixed point, of floats without libm, and of the proof."""

import contextlib
import pickle
import re
from dataclasses import replace

import mpmath
import numpy as np
import pytest
from sensors import dew_point, ranged, rows_within, thermistor

import gpc
from gpc import InputError, Model

FUNCTIONS = {
    "sqrt": (0, 900), "exp": (-30, 9), "log": (1e-3, 1e4), "sin": (-70, 100), "cos": (-1, 2),
    "tan": (-1.4, 1.5), "tanh": (-30, 5), "asin": (-1, 1), "acos": (-1, 1), "atan": (-50, 900),
}  # fmt: skip


def prose(header):
    return header.replace("\n * ", " ")


def worst(model, dtype, rows=None):
    rows = rows_within(model, 50_000) if rows is None else rows
    return np.abs(model.code(dtype).predict(rows) - model.predict(rows)).max()


@pytest.mark.parametrize("name", FUNCTIONS)
@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_without_libm_each_function_is_within_four_ulp(name, dtype):
    model = ranged(f"{name}(x)", x=FUNCTIONS[name]).with_options(libm=False)
    x = rows_within(model, 300).astype(dtype)
    with mpmath.workprec(100):
        exact = [getattr(mpmath, name)(each) for each in x[:, 0].tolist()]
        errors = np.array(
            [float(abs(a - b)) for a, b in zip(model.code(dtype).predict(x).tolist(), exact, strict=True)]
        )
    assert (errors <= 4 * np.spacing(np.abs(np.array(exact, dtype)))).all()
    assert "math.h" not in model.to_c(dtype=dtype).source


@pytest.mark.parametrize("name", FUNCTIONS)
def test_fixed_point_covers_each_function(name):
    model = ranged(f"{name}(x)", x=FUNCTIONS[name])
    tolerance = 1e-3 * np.ptp(model.predict(rows_within(model, 1000)))
    assert worst(model.with_options(tolerance=tolerance), "fixed") <= tolerance


@pytest.mark.parametrize(
    "formula",
    [
        "a/b",
        "-a/(b - 50)",
        "b**a",
        "sqrt(a**2 + b**2)",
        "a*b*a - 3*b",
        "min(a, b/9)*abs(a)",
        "pdiv(a, b) + plog(b)",
    ],
)
def test_fixed_point_has_sixteen_bits_by_default(formula):
    model = ranged(formula, a=(-2, 3), b=(0.5, 40))
    assert worst(model, "fixed") <= 2**-16 * np.ptp(model.predict(rows_within(model, 50_000))) * 1.2
    assert not re.search(
        "float|double|int64|/ ", re.sub(r"/\*.*?\*/", "", model.to_c(dtype="fixed").source, flags=re.S)
    )


@pytest.mark.parametrize("scale", [1e-20, 1e20])
@pytest.mark.parametrize("dtype", ["fixed", "float32"])
def test_units_do_not_matter(scale, dtype):
    model = ranged(f"{scale}*log(x/{scale}) + y", x=(scale, 9 * scale), y=(0, scale))
    assert worst(model.with_options(tolerance=1e-4 * scale, libm=False), dtype) <= 1e-4 * scale


def test_an_offset_costs_fixed_point_no_accuracy():
    model = ranged("1e6 + sin(x - 1e5)", x=(1e5, 1e5 + 3)).with_options(tolerance=0.01)
    assert worst(model, "fixed") <= 0.01


def test_only_the_reduction_that_the_range_needs_is_written():
    def source(formula, **ranges):
        return ranged(formula, **ranges).with_options(libm=False).to_c().source

    assert "bits" not in source("sin(x)", x=(0, 1)) + source("exp(x)", x=(-0.3, 0.3)) + source(
        "log(x)", x=(0.8, 1.3)
    )
    assert "bits" in source("sin(x)", x=(0, 9))


@pytest.mark.parametrize("dtype", ["fixed", "float32"])
def test_a_looser_tolerance_buys_cheaper_code(dtype):
    models = [dew_point(tolerance=tolerance, libm=False) for tolerance in (1.0, 0.03, 0.0003)]
    costs = [model.code(dtype).cost.total for model in models]
    assert costs[0] < costs[1] < costs[2]
    assert all(worst(model, dtype) <= model.settings["tolerance"] for model in models)


def test_a_relative_tolerance_holds_where_the_result_is_small():
    model = replace(ranged("exp(x)", x=(0, 6)), settings={"loss": "relative", "tolerance": 1e-3})
    rows = rows_within(model, 10_000)
    assert np.abs(model.predict(rows, "fixed") / np.exp(rows[:, 0]) - 1).max() <= 1e-3


def test_a_relative_tolerance_lets_large_results_be_coarse():
    model = ranged("exp(x/90)", x=(10, 1000)).with_options(whole=["x"], tolerance=0.01)
    relative = replace(model, settings={**model.settings, "loss": "relative"})
    assert relative.code("fixed").cost.total < 0.8 * model.code("fixed").cost.total


def test_floats_that_spoil_the_tolerance_are_refused_or_warned_of():
    model = ranged("x - 1e6", x=(1e6, 1e6 + 1)).with_options(tolerance=0.001)
    with pytest.warns(UserWarning, match="misses the tolerance"):
        model.to_c()
    with pytest.raises(InputError, match=r"float32 without libm: it is off by 0\.03"):
        model.with_options(libm=False).to_c()


def test_a_jump_is_exported_and_stated():
    assert "formula jumps" in prose(ranged("less(x, 3.3)*5 + x", x=(0, 10)).to_c(dtype="fixed").header)


def test_inputs_beyond_the_range_are_clamped():
    values = thermistor(tolerance=0.05).predict([[-1e300], [0], [136], [3978], [np.inf], [np.nan]], "fixed")
    assert values[:5].tolist() == [values[2]] * 3 + [values[3]] * 2
    assert np.isnan(values[5])


def test_a_whole_input_is_passed_as_it_is_and_checked_at_every_value():
    header = thermistor(tolerance=0.05).to_c("ntc", "fixed").header
    assert "#define NTC_INPUT_CODE_SHIFT 0\n" in header
    assert "int32_t ntc(const int32_t inputs[NTC_INPUT_COUNT]);" in header
    stated = float(re.search(r"at most ([\d.]+), checked at all 3,843 whole values", prose(header))[1])
    assert 0 <= stated - worst(thermistor(tolerance=0.05), "fixed", np.arange(136.0, 3979)[:, None]) < 1e-4


def test_the_code_leaves_room_for_the_formulas_own_error():
    model = replace(thermistor(tolerance=0.05), scores={"loss": 0.04})
    assert worst(model, "fixed") <= 0.01
    with pytest.raises(InputError, match=r"own error, 0\.04, is beyond the tolerance of 0\.03"):
        model.with_options(tolerance=0.03).to_c(dtype="fixed")


@pytest.mark.parametrize(
    ("model", "reason"),
    [
        (
            lambda: ranged("a*b", a=(0, 1000), b=(0, 1000)).with_options(tolerance=1e-6),
            "off by .* tolerance of 1e-06 leaves",
        ),
        (lambda: ranged("1/x", x=(-1, 2)), "not finite at x = 0"),
        (lambda: Model.from_formula("x"), "range of each input"),
    ],
)
def test_what_fixed_point_cannot_do_is_refused_with_the_reason(model, reason):
    with pytest.raises(InputError, match=reason):
        model().to_c(dtype="fixed")


@pytest.mark.parametrize(
    ("formula", "is_culprit"),
    [
        ("1/(a**2 - 2)", lambda a, b: abs(a**2 - 2) < 1e-6),
        ("1/(a*b - 1.234567)**2", lambda a, b: abs(a * b - 1.234567) < 1e-3),
        ("sqrt((a - 1)**2 + (b - 2)**2 - 1e-6)", lambda a, b: (a - 1) ** 2 + (b - 2) ** 2 < 1e-6),
        ("sin(a)/a + b", lambda a, b: a == 0),
        ("tan(a) + b", lambda a, b: abs(np.cos(a)) < 1e-6),
        ("log(b - a + 2)", lambda a, b: b - a + 2 <= 0),
    ],
)
def test_the_proof_names_an_input_where_the_formula_is_not_finite(formula, is_culprit):
    proof = ranged(formula, a=(-1.1, 3), b=(0.3, 3)).code().proof
    assert proof.is_fault
    assert is_culprit(*proof.doubt)


def test_the_proof_subdivides_and_a_wider_box_can_undo_it():
    model = ranged("1/(x*x - 2*x + 1.01) + log(5 - x)", x=(-3, 4))
    assert "proves the formula finite" in model.to_c().header
    assert "not finite at x = " in model.with_options(ranges={"x": (-3, 6)}).to_c().header


def test_the_header_says_when_the_ranges_go_beyond_the_data():
    model = replace(ranged("x", x=(0, 4)), scores={"loss": 0.1})
    assert "beyond the training rows" in prose(model.with_options(ranges={"x": (0, 5)}).to_c().header)
    assert "beyond the training rows" not in prose(model.with_options(ranges={"x": (1, 4)}).to_c().header)


@pytest.mark.parametrize("dtype", ["fixed", "float32"])
@pytest.mark.parametrize("formula", ["1/(1 + x*x)", "tanh(x)", "x/1e6 + exp(-(x - 31.7)**2)/20"])
def test_a_narrow_feature_is_followed_or_refused(formula, dtype):
    model = ranged(formula, x=(-1e6, 1.1e6)).with_options(tolerance=0.01, libm=False)
    with contextlib.suppress(InputError if dtype == "fixed" and formula != "tanh(x)" else ()):
        assert worst(model, dtype, np.linspace(-50, 50, 5001)[:, None]) <= 0.01


def test_a_large_value_is_no_fault():
    assert not ranged("exp(40*x) + sqrt(x - x*x)", x=(0, 1)).code("float64").proof.is_fault


def test_an_input_beyond_the_format_is_a_fault():
    assert ranged("x", x=(0, 1e39)).code("float32").proof.is_fault


@pytest.mark.parametrize("formula", ["min(x, 1e9)", "x/max(-x, 1e-12)*1e-12"])
def test_an_operand_that_never_wins_does_not_set_the_scale(formula):
    assert worst(ranged(formula, x=(0.5, 1)).with_options(tolerance=1e-4), "fixed") <= 1e-4


def test_the_proof_is_in_the_delivered_format():
    model = ranged("exp(x)", x=(0, 100))
    assert (model.code("float32").proof.is_fault, model.code("float64").proof.is_proved) == (True, True)


def test_a_pole_between_whole_values_is_told_apart():
    header = ranged("1/(x - 2.5)", x=(0, 9)).with_options(whole=["x"]).to_c().header
    assert "not finite at x = 2.5, but it is at every whole number" in prose(header)


def test_options_travel_in_the_model_file(tmp_path):
    model = thermistor(tolerance=0.05, dtype="fixed", mcu="cortex-m0plus")
    model.save(tmp_path / "model.json")
    for copy in (gpc.load(tmp_path / "model.json"), pickle.loads(pickle.dumps(model))):
        assert copy == model
        assert copy.to_c() == model.to_c(dtype="fixed")


def test_a_refit_keeps_the_options_of_the_code():
    model = replace(thermistor(), settings={"loss": "max", "tolerance": 0.05, "dtype": "fixed"})
    codes = np.arange(136.0, 3979, 97)[:, None]
    refitted = model.refit(codes, model.predict(codes) + 0.5, hold=[4096, 10000])
    assert (refitted.whole_inputs, refitted.settings["tolerance"]) == (("code",), 0.05)
    assert "int32_t f(" in refitted.to_c().header


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"ranges": {"z": (0, 1)}}, "no column 'z'"),
        ({"ranges": {"t": (1, 0)}}, "is empty"),
        ({"ranges": {"t": (0, np.inf)}}, "two finite numbers"),
        ({"ranges": {"t": (0, 0.5)}, "whole": ["t"]}, "whole number"),
        ({"tolerance": -1}, "positive"),
        ({"mcu": "z80"}, "unknown mcu"),
        ({"dtype": "int8"}, "unknown dtype"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        dew_point().with_options(**options)
