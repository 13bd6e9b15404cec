"""What intervals tell of a formula's values: how far each reaches, and where it changes fast."""

import numpy as np

from gpc.codegen.ir import Floats, Programs, used_columns, with_every_value
from gpc.codegen.passes.intervals import HIGH, LOW, enclose
from gpc.codegen.routines.lowering import Ranges
from gpc.runtime.interpreter import evaluate
from gpc.runtime.poles import Boxes, halved

_LEAST_BOXES, _MOST_BOXES, _MOST_TIGHTENINGS = 256, 4096, 24
_TIGHT = 0.25  # of a value's sampled magnitude
_ROUNDS, _HALVED_PER_ROUND = 40, 24


def value_ranges(program: Programs, boxes: Boxes, samples: Floats) -> Ranges:
    """Boxes are halved until the bounds are not much wider than the samples show the values to be."""
    every_value, columns = with_every_value(program), used_columns(program)
    enclosure, values = enclose(every_value), evaluate(every_value, samples)
    room = _TIGHT * np.abs(values).max(axis=1, keepdims=True)
    least, most = values.min(axis=1, keepdims=True) - room, values.max(axis=1, keepdims=True) + room
    for halving in range(_MOST_TIGHTENINGS + 1):
        ranges = _ranges(enclosure, boxes)
        is_loose = ((ranges.lows < least) | (ranges.highs > most)).any(axis=0) | (len(boxes) < _LEAST_BOXES)
        if not (len(columns) and 0 < is_loose.sum() <= _MOST_BOXES - len(boxes)):
            break
        boxes = np.concatenate([boxes[~is_loose], halved(boxes[is_loose], columns[halving % len(columns)])])
    return ranges


def landmarks(program: Programs, boxes: Boxes) -> Floats:
    """Points that crowd where some value changes fast. A narrow peak escapes samples, but not intervals."""
    enclosure, columns = enclose(with_every_value(program)), used_columns(program)
    ranges, points = _ranges(enclosure, boxes), [boxes.mean(axis=2)]
    for halving in range(_ROUNDS if len(columns) else 0):
        with np.errstate(all="ignore"):
            hulls = np.fmax.reduce(ranges.highs, axis=1) - np.fmin.reduce(ranges.lows, axis=1)
            shares = np.nan_to_num((ranges.highs - ranges.lows) / hulls[:, None]).max(axis=0)
        widest, rest = np.split(np.argsort(-shares, kind="stable"), [_HALVED_PER_ROUND])
        halves = halved(boxes[widest], columns[halving % len(columns)])
        ranges = Ranges(
            *(
                np.hstack([old[:, rest], new])
                for old, new in zip(ranges, _ranges(enclosure, halves), strict=True)
            )
        )
        boxes = np.concatenate([boxes[rest], halves])
        points.append(halves.mean(axis=2))
    return np.concatenate(points)


def _ranges(enclosure: Programs, boxes: Boxes) -> Ranges:
    ends = evaluate(enclosure, boxes.reshape(len(boxes), -1))[:-1]
    return Ranges(ends[LOW::2], ends[HIGH::2])
