"""Each input's effect: the prediction as that input crosses its range and the others stay put."""

from itertools import batched
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from gpc.codegen import limits
from gpc.codegen.errors import InputError
from gpc.codegen.ir import Floats
from gpc.model import Model
from gpc.report.chart import Axis, Chart, Mark, drawable
from gpc.report.comparison import MOST_DRAWN_ROWS, Comparison

MOST_EFFECTS = 9
_CURVE_POINTS, _RANKING_POINTS = 161, 17
_INPUTS_AT_ONCE = 100
_MOST_ROWS_FOR_MEDIAN = 10_000
_TAIL_PERCENT, _POLE_RATIO = 2, 10

_Ranges = dict[int, tuple[float, float]]  # by column


class _Sweep(NamedTuple):
    column: int
    x: Floats
    y: Floats

    @property
    def swing(self) -> float:
        heights = _heights_in_view(self.y)
        return float(np.ptp(heights)) if len(heights) else 0.0


def has_ranges_in_use(model: Model) -> bool:
    return model.ranges is not None and bool(np.isfinite(np.array(model.ranges)[_used(model)]).all())


def effect_charts(model: Model, comparison: Comparison | None = None) -> list[Chart]:
    """The strongest first, on one scale. Any rows are drawn at their residuals from the curve."""
    if not model.used_inputs:
        raise InputError("the formula is a constant, so no input has an effect")
    if comparison is None and not has_ranges_in_use(model):
        raise InputError("the model has no ranges for its inputs, so their effects need data")
    limits.RANKED_INPUTS.check(len(model.used_inputs))
    held, ranges = _from_ranges(model) if comparison is None else _from_rows(model, comparison.data.X)
    if len(ranges) > MOST_EFFECTS:
        strongest = _sweeps(model, held, ranges, _RANKING_POINTS)[:MOST_EFFECTS]
        ranges = {sweep.column: ranges[sweep.column] for sweep in strongest}
    sweeps = _sweeps(model, held, ranges, _CURVE_POINTS)
    count = MOST_DRAWN_ROWS // len(sweeps)
    scatters = [[] if comparison is None else [_scatter(comparison, held, each, count)] for each in sweeps]
    heights = [_heights_in_view(each.y) for each in sweeps] + [mark.y for marks in scatters for mark in marks]
    target = comparison.target if comparison else model.target or "prediction"
    up = Axis.around(target, np.concatenate(heights))
    return [
        _chart(model, sweep, up, [*scatter, Mark("curve", sweep.x, sweep.y)])
        for sweep, scatter in zip(sweeps, scatters, strict=True)
    ]


def _chart(model: Model, sweep: _Sweep, up: Axis, marks: list[Mark]) -> Chart:
    name = model.inputs[sweep.column]
    across = Axis.around(name, sweep.x, is_whole=name in model.whole_inputs)
    return Chart(f"Effect of {across.label}", across, up, marks)


def _used(model: Model) -> list[int]:
    used = set(model.used_inputs)
    return [column for column, name in enumerate(model.inputs) if name in used]


def _from_ranges(model: Model) -> tuple[Floats, _Ranges]:
    assert model.ranges
    middles = np.array([low / 2 + high / 2 for low, high in model.ranges])
    return middles, {column: model.ranges[column] for column in _used(model)}


def _from_rows(model: Model, X: Floats) -> tuple[Floats, _Ranges]:
    rows = np.random.default_rng(0).choice(len(X), min(len(X), _MOST_ROWS_FOR_MEDIAN), replace=False)
    medians, used = np.zeros(X.shape[1]), _used(model)
    medians[used] = np.median(X[np.ix_(rows, used)], axis=0)
    return medians, {column: (X[:, column].min(), X[:, column].max()) for column in used}


def _sweeps(model: Model, held: Floats, ranges: _Ranges, points: int) -> list[_Sweep]:
    """The strongest first."""
    sweeps: list[_Sweep] = []
    for columns in batched(ranges, _INPUTS_AT_ONCE, strict=False):
        lows, highs = np.array([ranges[column] for column in columns]).T
        x = 2 * np.linspace(lows / 2, highs / 2, points, axis=1)  # halved, because a span could overflow
        y = _predict_along(model, held, np.repeat(columns, points), x.ravel())
        sweeps += map(_Sweep, columns, x, y.reshape(x.shape), strict=True)
    return sorted(sweeps, key=lambda sweep: -sweep.swing)


def _scatter(comparison: Comparison, held: Floats, sweep: _Sweep, count: int) -> Mark:
    rows = comparison.drawn_rows(count)
    x = comparison.data.X[rows, sweep.column]
    curve = _predict_along(comparison.model, held, sweep.column, x)
    return Mark("rows", x, drawable(curve) + drawable(comparison.residuals[rows]))


def _predict_along(model: Model, held: Floats, columns: ArrayLike, values: Floats) -> Floats:
    """Each value replaces the held one in its column."""
    rows = np.tile(held, (len(values), 1))
    rows[np.arange(len(values)), np.asarray(columns)] = values
    return model.predict(rows)


def _heights_in_view(curve: Floats) -> Floats:
    """A pole may leave the plot, or it would flatten all else."""
    heights = curve[~np.isnan(drawable(curve))]
    if not len(heights):
        return heights
    bulk = np.percentile(heights, [_TAIL_PERCENT, 100 - _TAIL_PERCENT])
    return bulk if 0 < _POLE_RATIO * np.ptp(bulk) < np.ptp(heights) else heights
