"""Showing that formulas are finite throughout a box of inputs."""

import numpy as np

from gpc.codegen.floats import FLOAT64, FloatFormat
from gpc.codegen.ir import Flags, Floats, Programs, used_columns
from gpc.codegen.passes.common_subexpressions import eliminate_common_subexpressions
from gpc.codegen.passes.intervals import OUTPUTS, SPREAD, enclose
from gpc.runtime.backend import Backend
from gpc.runtime.dataset import Columns

Boxes = Floats  # by box and input: the lowest and the highest value

_MOST_DOUBTFUL_BOXES = 2048
_MOST_HALVINGS = 40
_TAIL_ROWS, _TAIL_REACH, _FIRST_ROWS = 8, 2.0, 4096
_LEAST_MARGIN, _MARGIN_ROWS, _MOST_MARGIN = 0.03, 15.0, 0.5


def box_of(rows: Floats) -> Boxes:
    return np.stack([rows.min(axis=0), rows.max(axis=0)], axis=-1)[None]


def widened_box(X: Floats) -> Boxes:
    """New rows will fall a little outside the old, the more so the fewer those are."""
    low, high = box_of(X)[0].T
    margins = min(_LEAST_MARGIN + _MARGIN_ROWS / len(X), _MOST_MARGIN) * (high - low)
    ends = [(_lowered(x, margin), -_lowered(-x, margin)) for x, margin in zip(X.T, margins, strict=True)]
    return np.array([ends])


def _lowered(column: Floats, margin: float) -> float:
    """No input crosses zero. One reaches it only if its lowest values thin out towards it."""
    count = min(_TAIL_ROWS, len(column))
    bar = np.partition(column[:_FIRST_ROWS], count - 1)[count - 1]  # which spares sorting most of a long one
    lowest = np.partition(column[column <= bar], count - 1)[:count]
    low, tail = float(lowest.min()), float(np.ptp(lowest))
    return low - margin if low < 0 else max(low - margin, 0.0 if low < _TAIL_REACH * tail else low / 2)


def as_columns(boxes: Boxes, form: FloatFormat) -> Columns:
    return Columns(boxes.reshape(len(boxes), -1), form)


def are_finite(programs: Programs, boxes: Columns, backend: Backend) -> Flags:
    """For each one-output program, whether intervals show it to be finite on all of the boxes."""
    spreads = backend.values(_enclosed(programs), boxes)[SPREAD :: len(OUTPUTS), : boxes.row_count]
    return np.asarray(np.isfinite(spreads).all(axis=1))


def is_proved_finite(program: Programs, boxes: Boxes, backend: Backend) -> bool:
    return len(subdivide(program, boxes, backend, FLOAT64, _MOST_DOUBTFUL_BOXES)[1]) == 0


def subdivide(
    program: Programs, boxes: Boxes, backend: Backend, form: FloatFormat, most_doubtful: int
) -> tuple[Boxes, Boxes]:
    """The parts that are shown to be finite, and those left in doubt.

    A box in doubt is halved, since intervals overestimate where an input appears twice.
    """
    enclosure, columns, cleared = _enclosed(program), used_columns(program), list[Boxes]()
    for halving in range(_MOST_HALVINGS):
        is_finite = np.isfinite(backend.values(enclosure, as_columns(boxes, form))[SPREAD, : len(boxes)])
        cleared.append(boxes[is_finite])
        doubtful = boxes[~is_finite]
        if not 0 < len(doubtful) <= most_doubtful or len(columns) == 0:
            break
        boxes = halved(doubtful, columns[halving % len(columns)])
    return np.concatenate(cleared), doubtful


def _enclosed(programs: Programs) -> Programs:
    return enclose(eliminate_common_subexpressions(programs))


def halved(boxes: Boxes, column: int) -> Boxes:
    lower, upper = boxes.copy(), boxes.copy()
    lower[:, column, 1] = upper[:, column, 0] = (boxes[:, column] / 2).sum(axis=1)
    return np.concatenate([lower, upper])
