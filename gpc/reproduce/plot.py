"""A study's charts as one picture."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gpc.reproduce.study import Chart

_COLUMNS = 2
_FEW_POINTS = 20


def figure_of(charts: Sequence[Chart]) -> Figure:
    columns, rows = min(len(charts), _COLUMNS), -(-len(charts) // _COLUMNS)
    figure = Figure(figsize=(5 * columns, 3.6 * rows), layout="constrained")
    for place, chart in enumerate(charts, 1):
        _draw(chart, figure.add_subplot(rows, columns, place))
    return figure


def _draw(chart: Chart, axes: Axes) -> None:
    for name, estimates in chart.lines.items():
        values, lows, highs = np.transpose(estimates)
        (line,) = axes.plot(chart.x, values, label=name, marker="." if len(values) < _FEW_POINTS else "")
        axes.fill_between(chart.x, lows, highs, color=line.get_color(), alpha=0.2, linewidth=0)
        if marks := chart.marks.get(name):
            axes.plot(
                list(marks), list(marks.values()), "x", color=line.get_color(), label=f"{name}, published"
            )
    axes.set(title=chart.title, xlabel=chart.x_label, ylabel=chart.y_label)
    axes.grid(alpha=0.3)
    axes.legend()
