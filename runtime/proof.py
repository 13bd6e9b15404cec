"""Proof that one formula is finite over a box, or an input where it is not."""

from typing import NamedTuple

import numpy as np

from gpc.codegen.floats import FLOAT64, FloatFormat
from gpc.codegen.ir import Floats, Programs, used_columns
from gpc.runtime.interpreter import Interpreter, evaluate
from gpc.runtime.poles import Boxes, halved, subdivide

_MOST_DOUBTFUL, _FOLLOWED = (1 << 11, 1 << 15), 64  # boxes; the first for a long program and for a short
_WORK = 1 << 21  # boxes in doubt times instructions
_HALVINGS_TO_A_POINT = 60  # of each input
_FOLLOWING_WORK = 1 << 18  # halvings times instructions
_NEARBY, _UNBOUNDED = 1e-6, 1e3  # at a pole, the value is so many times those within this share of the box


class Proof(NamedTuple):
    boxes: Boxes  # that cover the whole box if it is proved, and each of which is finite
    doubt: Floats | None = None  # an input near which the proof failed
    is_fault: bool = False  # the formula is not finite there, or grows without bound

    @property
    def is_proved(self) -> bool:
        return self.doubt is None


def prove(program: Programs, box: Boxes, form: FloatFormat = FLOAT64) -> Proof:
    """A pole shows best in float64. Overflow shows only in the format itself."""
    farthest = np.where(-box[0, :, 0] > box[0, :, 1], box[0, :, 0], box[0, :, 1])
    if (np.abs(farthest[used_columns(program)]) > float(np.finfo(form.dtype).max)).any():
        return Proof(box, farthest, True)
    most_doubtful = int(np.clip(_WORK // len(program.code), *_MOST_DOUBTFUL))
    cleared, doubtful = subdivide(program, box, Interpreter(), form, most_doubtful)
    if len(doubtful) == 0:
        return Proof(cleared)
    if form is not FLOAT64 and not (precise := prove(program, box)).is_proved:
        return precise
    columns = used_columns(program).tolist() or [0]
    halvings = min(_HALVINGS_TO_A_POINT * len(columns), _FOLLOWING_WORK // len(program.code))
    for halving in range(halvings if box.size else 0):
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
    point, (low, high) = doubtful[:1].mean(axis=2), box[0].T
    steps = _NEARBY * (high - low) * np.random.default_rng(0).uniform(-1, 1, (_FOLLOWED, len(low)))
    here, *nearby = _magnitudes(program, np.vstack([point, np.clip(point + steps, low, high)]), form)
    return Proof(cleared, point[0], bool(not np.isfinite(here) or here > _UNBOUNDED * np.median(nearby) > 0))


def _magnitudes(program: Programs, points: Floats, form: FloatFormat) -> Floats:
    return np.asarray(np.abs(evaluate(program, points, form)[0]), float)


def _plainest(boxes: Boxes) -> Floats:
    """Poles tend to lie at round numbers: zero, or the middle rounded to the size of the box."""
    low, high = boxes.transpose(2, 0, 1)
    with np.errstate(all="ignore"):
        unit = 10.0 ** -np.ceil(np.log10(high - low))
        rounded = np.nan_to_num(np.round((low + high) / 2 * unit) / unit)
    return np.asarray(np.clip(np.where(low * high <= 0, 0, rounded), low, high))
