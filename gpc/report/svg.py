"""A chart as SVG for the page. It takes its colours from the style sheet, and about ten bytes a point."""

from collections.abc import Sequence
from itertools import batched

import numpy as np
from numpy.typing import ArrayLike

from gpc.codegen.ir import Floats
from gpc.report.chart import Axis, Chart, Mark
from gpc.report.markup import Markup, html, joined
from gpc.report.ticks import ticks

_WIDTH, _HEIGHT = 360, 260
_TOP, _RIGHT, _BOTTOM = 8, _WIDTH - 12, _HEIGHT - 40
_TITLE_ROOM, _LETTER_WIDTH = 24, 8
_FINENESS = 4  # marks lie on a grid this much finer, so that whole numbers can place them
_FARTHEST = 10  # in sizes of the plot; beyond that, only the direction matters
_POINTS_IN_LAYER = 100  # one path is equally dark all over, so only layers show where points crowd


def draw(chart: Chart, choices: Sequence[str] = ()) -> Markup:
    """`choices` names the members of a front, which can then be picked."""
    frame = _Frame(chart.x, chart.y)
    marks = [_mark(mark, frame) for mark in chart.marks if mark.role not in ("members", "chosen")]
    members = [_choices(mark, frame, choices) for mark in chart.marks if mark.role == "members"]
    box = frame.left, _TOP, _RIGHT - frame.left, _BOTTOM - _TOP
    return html(
        t'<svg class="chart" viewBox="0 0 {_WIDTH} {_HEIGHT}" role="{"radiogroup" if choices else "img"}" '
        t'aria-label="{chart.title}: {chart.y.label} against {chart.x.label}">{frame.grid()}'
        t'<svg x="{box[0]}" y="{box[1]}" width="{box[2]}" height="{box[3]}" '
        t'viewBox="{" ".join(str(_FINENESS * each) for each in box)}">{marks}</svg>{members}</svg>'
    )


class _Frame:
    def __init__(self, across: Axis, up: Axis) -> None:
        self._across, self._up, self._heights = across, up, ticks(up)
        self.left = _TITLE_ROOM + _LETTER_WIDTH * max([2, *map(len, self._heights.values())])

    def x(self, values: ArrayLike) -> Floats:
        return self.left + (_RIGHT - self.left) * _shares(self._across, values)

    def y(self, values: ArrayLike) -> Floats:
        return _BOTTOM - (_BOTTOM - _TOP) * _shares(self._up, values)

    def grid(self) -> Markup:
        places = ticks(self._across)
        columns = list(zip(self.x(list(places)), places.values(), strict=True))
        rows = list(zip(self.y(list(self._heights)), self._heights.values(), strict=True))
        lines = [f"M{x:.1f} {_TOP}V{_BOTTOM}" for x, _ in columns]
        lines += [f"M{self.left} {y:.1f}H{_RIGHT}" for y, _ in rows]
        below = [html(t'<text x="{x:.0f}" y="{_BOTTOM + 15}">{label}</text>') for x, label in columns]
        beside = [html(t'<text x="{self.left - 5}" y="{y + 4:.0f}">{label}</text>') for y, label in rows]
        return html(
            t'<path class="grid" d="{lines}"/>'
            t'<path class="frame" d="M{self.left} {_TOP}V{_BOTTOM}H{_RIGHT}"/>'
            t'<g class="below">{below}</g><g class="beside">{beside}</g><g class="titles">'
            t'<text x="{(self.left + _RIGHT) // 2}" y="{_HEIGHT - 6}">{self._across.label}</text>'
            t'<text transform="translate(12 {(_TOP + _BOTTOM) // 2}) rotate(-90)">{self._up.label}</text></g>'
        )


def _shares(axis: Axis, values: ArrayLike) -> Floats:
    scale = np.log if axis.is_log else np.asarray
    low, high = scale([axis.low, axis.high])
    with np.errstate(over="ignore"):
        shares: Floats = np.clip((scale(axis.placed(values)) - low) / (high - low), -_FARTHEST, _FARTHEST)
    return shares


def _mark(mark: Mark, frame: _Frame) -> Markup:
    x, y = _FINENESS * frame.x(mark.x), _FINENESS * frame.y(mark.y)
    is_drawn = ~np.isnan(x + y)
    points = [f"{x:.0f} {y:.0f}" for x, y in zip(x[is_drawn].tolist(), y[is_drawn].tolist(), strict=True)]
    if mark.role == "rows":
        layers = batched(points, _POINTS_IN_LAYER, strict=False)
        paths = ["".join(f"M{point}h0" for point in layer) for layer in layers]
    else:
        continues = np.append(False, is_drawn[:-1])[is_drawn]
        paths = [
            "".join("ML"[joins] + point for joins, point in zip(continues.tolist(), points, strict=True))
        ]
    return joined(html(t'<path class="{mark.role}" d="{Markup(path)}"/>') for path in paths)


def _choices(mark: Mark, frame: _Frame, names: Sequence[str]) -> list[Markup]:
    """A member whose loss is not finite sits at the top."""
    x, y = np.nan_to_num(frame.x(mark.x), nan=_RIGHT), np.nan_to_num(frame.y(mark.y), nan=_TOP)
    return [
        html(
            t'<circle role="radio" data-pick="{place}" aria-label="{name}" cx="{x[place]:.1f}" '
            t'cy="{y[place]:.1f}" r="4"><title>{name}</title></circle>'
        )
        for place, name in enumerate(names)
    ]
