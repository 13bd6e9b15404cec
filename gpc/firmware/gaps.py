"""Rows that stand for a whole table, and inputs that the table stands for."""

import numpy as np
from scipy.spatial import KDTree

from gpc.codegen.ir import Floats, Indexes

_MOST_CONSIDERED = 1 << 15
_WITHIN_A_GAP = np.linspace(0, 1, 9)[1:-1]
_BULGES, _AT_THE_RIM = 1.5, 2.0  # times the bulge of a parabola; and again in the outermost gaps
_COUNT = 2048  # of each kind
_NEIGHBOURS = 2  # times the square of the number of inputs
_AT_AN_END = 0.3  # the share of the coordinates
_NEAR = 2.0  # times the distance within which every row has its neighbours


def spread_rows(X: Floats, count: int) -> Indexes:
    """Each is the farthest from those before it, which finds the edges and corners where errors peak."""
    if len(X) <= count:
        return np.arange(len(X))
    drawn = np.random.default_rng(0).permutation(len(X))[:_MOST_CONSIDERED]
    considered = np.union1d(drawn, [X.argmin(axis=0), X.argmax(axis=0)])
    shares = np.asfortranarray(_shares(X[considered]))
    rows, distances = [int(np.square(shares - 0.5).sum(axis=1).argmax())], np.full(len(shares), np.inf)
    while len(rows) < count:
        distances = np.minimum(distances, np.square(shares - shares[rows[-1]]).sum(axis=1))
        distances[rows[-1]] = -1
        rows.append(int(distances.argmax()))
    return np.asarray(considered[np.sort(rows)])


def rows_between(X: Floats) -> Floats:
    """Between each row and its neighbours, and anywhere in the ranges that is near the rows.

    Where inputs move together, most of the box is far from any row, and nothing is known of it.
    """
    low, width, generator = X.min(axis=0), np.ptp(X, axis=0), np.random.default_rng(0)
    shares = np.unique(_shares(X), axis=0)
    tree, count = KDTree(shares), min(1 + _NEIGHBOURS * X.shape[1] ** 2, len(shares))
    ends = shares[generator.integers(len(shares), size=_COUNT)]
    distances, nearest = tree.query(ends, np.arange(1, count + 1))
    others = shares[nearest[np.arange(_COUNT), generator.integers(count, size=_COUNT)]]
    between = ends + generator.random(ends.shape) * (others - ends)
    anywhere = generator.random(ends.shape)
    anywhere = np.where(
        generator.random(ends.shape) < _AT_AN_END * (X.shape[1] > 1), anywhere.round(), anywhere
    )
    is_near = tree.query(anywhere * (width > 0))[0] <= _NEAR * distances[:, min(X.shape[1], count - 1)].max()
    return np.asarray(low + width * np.concatenate([between, anywhere[is_near]]))


def corridor(x: Floats, y: Floats) -> tuple[Floats, Floats, Floats]:
    """Points between the rows, the line through the rows there, and how far from it a curve may plausibly be.

    That follows from how much the rows bend at the ends of each gap. `x` is in order, with each value once.
    """
    widths = np.diff(x)
    bends = 2 * np.abs(np.diff(np.diff(y) / widths)) / (widths[:-1] + widths[1:])
    bends = np.concatenate([_AT_THE_RIM * bends[:1], bends, _AT_THE_RIM * bends[-1:]])
    bulges = np.maximum(bends[:-1], bends[1:]) * widths**2 / 2
    points = (x[:-1, None] + widths[:, None] * _WITHIN_A_GAP).ravel()
    return (
        points,
        np.interp(points, x, y),
        _BULGES * np.outer(bulges, _WITHIN_A_GAP * (1 - _WITHIN_A_GAP)).ravel(),
    )


def _shares(X: Floats) -> Floats:
    width = np.ptp(X, axis=0)
    return np.asarray((X - X.min(axis=0)) / np.where(width > 0, width, 1))
