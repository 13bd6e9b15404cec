"""The plots of `gpc report` as matplotlib figures. They need the `plot` extra.

`X` and `y` are arrays or data frames, as in `Model.refit`.

>>> from gpc import Model
>>> figure = residuals(Model.from_formula("2*x"), [[1.0], [2.0]], [2.5, 3.75])
>>> figure.axes[0].collections[0].get_offsets().tolist()
[[2.0, 0.5], [4.0, -0.25]]
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from gpc.cli.summary import front_of
from gpc.codegen.errors import InputError
from gpc.codegen.ir import used_columns
from gpc.codegen.names import printable
from gpc.data.arrays import measurements
from gpc.labels import Fitted
from gpc.model import Model
from gpc.report.chart import Chart, Role
from gpc.report.comparison import Comparison
from gpc.report.effects import effect_charts
from gpc.report.search_charts import front_chart, history_charts

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

__all__ = ["effects", "front", "history", "predictions", "residuals"]

_PANEL_INCHES = 4.8, 3.6
_MOST_COLUMNS = 3
_DOTS: dict[Role, dict[str, Any]] = {
    "rows": {"color": "C0", "s": 14, "alpha": 0.45, "linewidths": 0},
    "members": {"color": "C0", "s": 30, "zorder": 3},
    "chosen": {"color": "C1", "s": 180, "marker": "*", "zorder": 4},
}
_LINES: dict[Role, dict[str, Any]] = {
    "curve": {"color": "C1", "linewidth": 2},
    "guide": {"color": "grey", "linewidth": 1, "linestyle": "--"},
}
_AS_TEXT: dict[str, Any] = {"parse_math": False, "usetex": False}


def front(model: Fitted) -> Figure:
    """Error against size, or against cost for a chip. A star marks the model itself."""
    return _figure([front_chart(front_of(model), model)])


def predictions(model: Model, X: Any, y: Any) -> Figure:
    """Predicted against measured. Of many rows, the worst and a sample are drawn."""
    return _figure([_comparison(model, X, y).fit_chart()])


def residuals(model: Model, X: Any, y: Any) -> Figure:
    """Measured minus predicted, against predicted."""
    return _figure([_comparison(model, X, y).residual_chart()])


def effects(model: Model, X: Any = None, y: Any = None) -> Figure:
    """The prediction along each input, with the others at their medians or, without rows, at mid-range."""
    if (X is None) != (y is None):
        raise InputError("give both X and y, or neither")
    return _figure(effect_charts(_of_numbers(model), None if X is None else _comparison(model, X, y)))


def history(model: Model) -> Figure:
    """The best formula's loss and size over the evaluations of the search."""
    return _figure(history_charts(_of_numbers(model)))


def _of_numbers(model: object) -> Model:
    if not isinstance(model, Model):
        raise InputError("this plot is for a model of one target of numbers")
    return model


def _comparison(model: Model, X: Any, y: Any) -> Comparison:
    return Comparison(_of_numbers(model), measurements(X, y, None, model.inputs, used_columns(model.program)))


def _figure(charts: Sequence[Chart]) -> Figure:
    """Made by pyplot, without which neither a notebook nor `pyplot.show` would show it."""
    if find_spec("matplotlib") is None:
        raise InputError("gpc.plots needs matplotlib; install it with: pip install matplotlib")
    from matplotlib import pyplot

    columns = min(len(charts), _MOST_COLUMNS)
    rows, (width, height) = math.ceil(len(charts) / columns), _PANEL_INCHES
    figure = pyplot.figure(figsize=(width * columns, height * rows), layout="constrained")
    for place, chart in enumerate(charts, 1):
        _draw(chart, figure.add_subplot(rows, columns, place))
    if "inline" in pyplot.get_backend():
        pyplot.close(figure)  # or a notebook would show it twice: as the cell's value, and as an open figure
    return figure


def _draw(chart: Chart, axes: Axes) -> None:
    from matplotlib.ticker import MaxNLocator

    axes.set(xscale="log" if chart.x.is_log else "linear", yscale="log" if chart.y.is_log else "linear")
    axes.set(xlim=(chart.x.low, chart.x.high), ylim=(chart.y.low, chart.y.high), axisbelow=True)
    axes.set_title(printable(chart.title), **_AS_TEXT)
    for axis, drawn in ((chart.x, axes.xaxis), (chart.y, axes.yaxis)):
        drawn.set_label_text(printable(axis.label), **_AS_TEXT)
        if axis.is_whole and not axis.is_log:
            drawn.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10], integer=True))
    for role, x, y in chart.marks:
        if role in _DOTS:
            axes.scatter(chart.x.placed(x), chart.y.placed(y), **_DOTS[role])
        else:
            axes.plot(chart.x.placed(x), chart.y.placed(y), **_LINES[role])
    axes.grid(alpha=0.25)
    axes.spines[["top", "right"]].set_visible(False)
