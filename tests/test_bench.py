import numpy as np
import pytest
from programs import ALL_OPERATORS, random_program

from gpc.bench import rows
from gpc.bench.agreement import compare
from gpc.bench.payoff import Timing, payoff
from gpc.codegen.floats import FLOAT32, FLOAT64
from gpc.codegen.parser import parse
from gpc.runtime.prediction import predict

ROWS = np.random.default_rng(0).uniform(-3, 3, (2000, 3))


def agreement_after(change, formula):
    program = parse(formula, ["a", "b", "c"])
    values = change(predict(program, ROWS, FLOAT64, "interpreter")[0])
    return compare(program, ROWS, FLOAT64, {"changed": values})


def one_ulp_up(values):
    return np.nextafter(values, np.inf)


def test_arithmetic_must_agree_to_the_bit():
    assert agreement_after(np.copy, "sqrt(a)/b").holds
    assert not agreement_after(one_ulp_up, "sqrt(a)/b").holds
    assert not agreement_after(np.abs, "a*0").holds


def test_elementary_functions_may_differ_only_by_rounding():
    assert agreement_after(one_ulp_up, "exp(a) + b").holds
    assert not agreement_after(lambda values: values * (1 + 1e-12), "exp(a) + b").holds
    assert not agreement_after(np.nan_to_num, "log(a)").holds


def test_the_tolerance_grows_with_cancellation():
    assert agreement_after(lambda values: values + 1e-9, "(exp(a) + 1e8) - 1e8").holds


def test_hopeless_rows_are_counted_apart():
    agreement = agreement_after(np.copy, "sin(exp(a*100))")
    assert 0 < agreement.rows_ill_conditioned == len(ROWS) - agreement.rows_compared


@pytest.mark.parametrize("form", [FLOAT32, FLOAT64])
def test_sound_back_ends_raise_no_false_alarm(form):
    rng, table = np.random.default_rng(1), ROWS.astype(form.dtype)
    for _ in range(15):
        program = random_program(rng, ALL_OPERATORS, 3, 20)
        assert compare(program, table, form, {"jit": predict(program, table, form, "jit")[0]}).holds


@pytest.mark.parametrize(
    ("timing", "once_compiled", "with_compilation"),
    [
        (Timing(0, (0.5, 5, 50)), 1, 1),
        (Timing(45, (2, 10, 10)), 10, 55),
        (Timing(900, (2, 10, 10)), 10, 1000),
        (Timing(1, (0.5, 5, 200)), None, None),
    ],
)
def test_payoff_is_where_the_savings_cover_the_outlay(timing, once_compiled, with_compilation):
    found = payoff("new", "old", (1, 10, 100), {"old": Timing(0, (1, 10, 100)), "new": timing})
    assert (found.once_compiled, found.with_compilation) == (once_compiled, with_compilation)


def test_drawn_rows_fill_the_ranges():
    drawn = rows.drawn([(-5, -4), (100, 300)], 2, 1000)
    assert np.allclose([drawn.min(axis=0), drawn.max(axis=0)], [[-5, 100], [-4, 300]], rtol=0.02)
