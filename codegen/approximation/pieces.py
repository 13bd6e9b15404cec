"""Polynomials on pieces of a range of whole numbers."""

import functools
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.polynomial import Chebyshev, Polynomial, chebyshev

from gpc.codegen.ir import Flags, Floats, Indexes

Function = Callable[[Floats], Floats]  # of an array of any shape

_NODES_PER_SWING = 6  # of the error
_TRIALS = np.linspace(0, 1, 64)  # the widths that are tried at once, on a scale of ratios
_CLOSE_ENOUGH = 1.01


class Pieces(NamedTuple):
    """Piece `i` runs from `firsts[i]` to `lasts[i]`."""

    firsts: Indexes
    lasts: Indexes

    @property
    def widths(self) -> Indexes:
        return self.lasts - self.firsts


class Fit(NamedTuple):
    series: Floats  # by piece: the coefficients of Chebyshev polynomials
    errors: Floats


def fit(function: Function, pieces: Pieces, degree: int, floor: float = np.inf) -> Fit:
    """The error is made level where that of a minimax polynomial would swing, and then centred.

    Where the function's magnitude is above the floor, errors count for less in proportion.
    """
    nodes, levelled, basis = _operators(degree)
    values = function(pieces.firsts[:, None] + pieces.widths[:, None] * (nodes + 1) / 2)
    with np.errstate(all="ignore"):
        series = values[:, ::_NODES_PER_SWING] @ levelled
        residuals = values - series @ basis
        low, high = residuals.min(axis=1), residuals.max(axis=1)
        series[:, 0] += (low + high) / 2
        errors = (high - low) / 2 / np.maximum(np.abs(values).min(axis=1) / floor, 1)
        return Fit(series, np.nan_to_num(errors, nan=np.inf))


def widest_pieces(are_close: Callable[[Pieces], Flags], whole: Pieces, gap: int, most: int) -> Pieces | None:
    """Each piece is as wide as it can be, and the next begins `gap` after it. None if `most` fall short."""
    first, end = int(whole.firsts[0]), int(whole.lasts[0])
    firsts, lasts = list[int](), list[int]()
    while len(firsts) < most:
        last = first + _widest(are_close, first, end - first)
        if last + gap == first:
            return None
        firsts.append(first)
        lasts.append(last)
        if last == end:
            return Pieces(np.array(firsts), np.array(lasts))
        first = last + gap
    return None


def equal_pieces(whole: Pieces, bits: int, gap: int) -> Pieces:
    """They begin 2**bits apart."""
    firsts = np.arange(whole.firsts[0], whole.lasts[0] + 1, 1 << bits)
    return Pieces(firsts, np.minimum(firsts + (1 << bits) - gap, whole.lasts[0]))


def _widest(are_close: Callable[[Pieces], Flags], first: int, room: int) -> int:
    good, bad = 0, room + 1
    while bad > max(good + 1, good * _CLOSE_ENOUGH):
        widths = ((good + 1) * ((bad - 1) / (good + 1)) ** _TRIALS).round().astype(np.int64)
        fails = ~are_close(Pieces(np.full_like(widths, first), first + widths))
        passed = int(fails.argmax()) if fails.any() else len(widths)
        good, bad = int([good, *widths][passed]), int([*widths, bad][passed])
    return good


@functools.cache
def _operators(degree: int) -> tuple[Floats, Floats, Floats]:
    """The nodes, and the matrices from values at the swings to a series, and from that to all values."""
    nodes = chebyshev.chebpts2((degree + 1) * _NODES_PER_SWING + 1)
    levelled = np.linalg.inv(chebyshev.chebvander(nodes[::_NODES_PER_SWING], degree + 1))[:-1].T
    return nodes, levelled.astype(float), chebyshev.chebvander(nodes, degree).T.astype(float)


@functools.cache
def monomials(degree: int, low: float) -> Floats:
    """Row `n` holds the powers of the Chebyshev polynomial of that degree, for a variable from `low` to 1."""
    rows = [Chebyshev.basis(n, [low, 1]).convert(kind=Polynomial).coef for n in range(degree + 1)]
    return np.array([np.pad(row, (0, degree + 1 - len(row))) for row in rows])
