"""Proof that one formula is finite over a box, or an input where it is not; and the ranges of its values."""

from typing import NamedTuple

import numpy as np

from gpc.codegen.floats import FLOAT64, FloatFormat
from gpc.codegen.ir import Floats, Programs, used_columns, with_every_value
from gpc.codegen.passes.intervals import HIGH, LOW, enclose
from gpc.codegen.routines.lowering import Ranges
from gpc.runtime.interpreter import Interpreter, evaluate
from gpc.runtime.poles import Boxes, halved, subdivide

_MOST_DOUBTFUL, _FOLLOWED = 1 << 15, 64  # boxes
_HALVINGS_TO_A_POINT = 60  # of each input
_UNBOUNDED = 1e6  # times a typical value
_LEAST_BOXES, _MOST_BOXES, _MOST_TIGHTENINGS = 256, 4096, 24
_TIGHT = 0.25  # of a value's sampled magnitude


class Proof(NamedTuple):
    boxes: Boxes  # that cover the whole box if it is proved, and each of which is finite
    doubt: Floats | None = None  # an input near which the proof failed
    is_fault: bool = False  # the formula is not finite there, or grows without bound

    @property
    def is_proved(self) -> bool:
        return self.doubt is None


def prove(program: Programs, box: Boxes, form: FloatFormat = FLOAT64) -> Proof:
    """A pole shows best in float64. Overflow shows only in the format itself."""
    cleared, doubtful = subdivide(program, box, Interpreter(), form, _MOST_DOUBTFUL)
    if len(doubtful) == 0:
        return Proof(cleared)
    if form is not FLOAT64 and not (precise := prove(program, box)).is_proved:
        return precise
    anywhere = np.random.default_rng(0).uniform(box[0, :, 0], box[0, :, 1], (_FOLLOWED, box.shape[1]))
    typical = np.median(np.nan_to_num(_magnitudes(program, anywhere, form), posinf=0))
    columns = used_columns(program).tolist() or [0]
    for halving in range(_HALVINGS_TO_A_POINT * len(columns) if box.size else 0):
        points = np.concatenate([_plainest(doubtful), *doubtful.transpose(2, 0, 1), doubtful.mean(axis=2)])
        sizes = _magnitudes(program, points, form)
        if not np.isfinite(sizes).all():
            return Proof(cleared, points[np.isfinite(sizes).argmin()], True)
        followed = halved(
            doubtful[np.argsort(-sizes[-len(doubtful) :])[:_FOLLOWED]], columns[halving % len(columns)]
        )
        remaining = subdivide(program, followed, Interpreter(), form, 0)[1]
        if len(remaining) == 0:
            break
        doubtful = remaining
    point = doubtful[:1].mean(axis=2)
    return Proof(cleared, point[0], not _magnitudes(program, point, form)[0] <= _UNBOUNDED * typical)


def value_ranges(program: Programs, boxes: Boxes, samples: Floats) -> Ranges:
    """Boxes are halved until the bounds are not much wider than the samples show the values to be."""
    every_value, columns = with_every_value(program), used_columns(program)
    enclosure, values = enclose(every_value), evaluate(every_value, samples)
    room = _TIGHT * np.abs(values).max(axis=1, keepdims=True)
    least, most = values.min(axis=1, keepdims=True) - room, values.max(axis=1, keepdims=True) + room
    for halving in range(_MOST_TIGHTENINGS + 1):
        *ends, _ = evaluate(enclosure, boxes.reshape(len(boxes), -1))
        ranges = Ranges(np.array(ends[LOW::2]), np.array(ends[HIGH::2]))
        is_loose = ((ranges.lows < least) | (ranges.highs > most)).any(axis=0) | (len(boxes) < _LEAST_BOXES)
        if not (len(columns) and 0 < is_loose.sum() <= _MOST_BOXES - len(boxes)):
            break
        boxes = np.concatenate([boxes[~is_loose], halved(boxes[is_loose], columns[halving % len(columns)])])
    return ranges


def _magnitudes(program: Programs, points: Floats, form: FloatFormat) -> Floats:
    return np.asarray(np.abs(evaluate(program, points, form)[0]), float)


def _plainest(boxes: Boxes) -> Floats:
    """Poles tend to lie at round numbers: zero, or the middle rounded to the size of the box."""
    low, high = boxes.transpose(2, 0, 1)
    with np.errstate(all="ignore"):
        unit = 10.0 ** -np.ceil(np.log10(high - low))
        rounded = np.nan_to_num(np.round((low + high) / 2 * unit) / unit)
    return np.asarray(np.clip(np.where(low * high <= 0, 0, rounded), low, high))
