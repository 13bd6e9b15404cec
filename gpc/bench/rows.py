"""Rows to time a model on, in C order as a user's array would be."""

from collections.abc import Sequence

import numpy as np

from gpc.codegen.ir import Floats

_MOST_CELLS = 1 << 26  # half a gigabyte
_UNKNOWN_RANGE = (0.5, 2.0)  # inside the domain of roots and logarithms


def affordable(row_count: int, input_count: int) -> int:
    return min(row_count, _MOST_CELLS // max(input_count, 1))


def drawn(ranges: Sequence[tuple[float, float]] | None, input_count: int, row_count: int) -> Floats:
    lows, highs = np.reshape(ranges or [_UNKNOWN_RANGE] * input_count, (input_count, 2)).T
    rows = np.random.default_rng(0).random((affordable(row_count, input_count), input_count))
    rows *= highs - lows
    rows += lows
    return rows


def resampled(X: Floats, row_count: int) -> Floats:
    return np.random.default_rng(0).choice(X, affordable(row_count, X.shape[1]))
