"""Inputs that a table does not hold, but stands for."""

import numpy as np
from scipy.spatial import KDTree

from gpc.codegen.ir import Floats

_COUNT = 2048  # of each kind
_NEIGHBOURS = 2  # times the square of the number of inputs
_AT_AN_END = 0.3  # the share of the coordinates
_NEAR = 2.0  # times the distance within which every row has its neighbours


def rows_between(X: Floats) -> Floats:
    """Between each row and its neighbours, and anywhere in the ranges that is near the rows.

    Where inputs move together, most of the box is far from any row, and nothing is known of it.
    """
    low, width, generator = X.min(axis=0), np.ptp(X, axis=0), np.random.default_rng(0)
    shares = np.unique((X - low) / np.where(width > 0, width, 1), axis=0)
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
