import numpy as np
import pytest
from programs import ALL_OPERATORS, one_operator, random_programs

from gpc.codegen.floats import FLOAT64
from gpc.codegen.ir import verify
from gpc.codegen.parser import parse
from gpc.codegen.passes.intervals import enclose
from gpc.runtime.choice import open_backend
from gpc.runtime.interpreter import evaluate
from gpc.runtime.poles import are_finite, as_columns, is_proved_finite


def random_boxes(rng, count):
    lows = rng.normal(0, 1, (count, 3)) * rng.choice([0.002, 0.5, 3], (count, 3))
    return np.stack(
        [lows, lows + rng.exponential(1, (count, 3)) * rng.choice([0.002, 0.3, 3], (count, 3))], -1
    )


def proved_boxes_hold(program, rng):
    """Returns how many boxes were shown to be finite."""
    boxes, enclosure = random_boxes(rng, 60), enclose(program)
    verify(enclosure, 6)
    lows, highs, spreads = evaluate(enclosure, boxes.reshape(len(boxes), -1))
    proved = np.isfinite(spreads)
    shares = rng.uniform(-0.1, 1.1, (200, len(boxes), 3)).clip(0, 1)
    points = (boxes[..., 0] * (1 - shares) + boxes[..., 1] * shares).clip(boxes[..., 0], boxes[..., 1])
    values = evaluate(program, points.reshape(-1, 3)).reshape(200, -1)[:, proved]
    slack = 1e-12 * np.abs(values)
    assert ((lows[proved] - slack <= values) & (values <= highs[proved] + slack)).all()
    return proved.sum()


@pytest.mark.parametrize("name", ALL_OPERATORS)
def test_an_operators_bounds_hold_its_values(name):
    assert proved_boxes_hold(one_operator(name), np.random.default_rng(0)) >= 10


def test_a_programs_bounds_hold_its_values():
    rng = np.random.default_rng(1)
    assert sum(proved_boxes_hold(program, rng) for program in random_programs(1, 100, largest=15)) > 1000


@pytest.mark.parametrize(
    ("formula", "at_once", "after_halving"),
    [
        ("1/(a + b)", True, True),
        ("sqrt((a - b)*(a - b))", True, True),
        ("1/(a*a - 2*a*b + b*b + 0.5)", False, True),
        ("1/(a - b + 0.123)", False, False),
        ("tanh(1/(a - 1.3))", False, False),
        ("tan(a)", False, False),
        ("log(sin(4*a) + 0.99)", False, False),
    ],
)
def test_poles_are_told_from_overestimates(formula, at_once, after_halving):
    program, box, backend = parse(formula, ["a", "b"]), np.array([[[1.0, 2], [1, 2]]]), open_backend("vm")
    assert are_finite(program, as_columns(box, FLOAT64), backend)[0] == at_once
    assert is_proved_finite(program, box, backend) == after_halving
