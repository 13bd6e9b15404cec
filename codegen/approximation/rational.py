"""Quotients of two polynomials, fitted to points for the largest error."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.polynomial import Chebyshev, chebyshev

from gpc.codegen.ir import Floats

PLAIN_ROUNDS, LEVELLING_ROUNDS = 4, 24  # the first give least squares, and the rest come near to minimax
_NEARLY_REAL = 1e-3


class Quotient(NamedTuple):
    """The weights of the columns above and below the line."""

    top: Floats
    bottom: Floats
    errors: Floats


class Rational(NamedTuple):
    numerator: Chebyshev
    denominator: Chebyshev
    error: float


def fit_quotient(upper: Floats, lower: Floats, y: Floats, rounds: int) -> Quotient | None:
    """None if the denominator changes its sign. Its first column has a weight of one.

    Sanathanan and Koerner's iteration makes the problem linear, and Lawson's weights level its error.
    """
    system, count = np.hstack([upper, -y[:, None] * lower[:, 1:]]), upper.shape[1]
    weights, divisor, best = np.ones(len(y)), np.ones(len(y)), None
    for turn in range(rounds):
        roots = np.sqrt(weights) / divisor
        solution = np.linalg.lstsq(system * roots[:, None], y * lower[:, 0] * roots)[0]
        top, bottom = solution[:count], np.concatenate([[1.0], solution[count:]])
        signed = lower @ bottom
        divisor = np.maximum(np.abs(signed), np.finfo(float).eps)
        errors = np.abs(upper @ top - y * signed) / divisor
        if signed.min() > 0 and (best is None or errors.max() < best.errors.max()):
            best = Quotient(top, bottom, errors)
        if turn >= PLAIN_ROUNDS and (weights @ errors) > 0:
            weights = weights * errors / (weights @ errors)
    return best


def rationals(x: Floats, y: Floats, most_constants: int) -> Iterator[Rational]:
    """With ever more constants, and never a pole between the lowest and the highest x."""
    domain, centre, scale = [x.min(), x.max()], y.mean(), np.ptp(y) or 1.0
    for constants in range(3, most_constants + 1):
        below = (constants - 1) // 2
        basis = chebyshev.chebvander(
            np.polynomial.polyutils.mapdomain(x, domain, [-1, 1]), constants - 1 - below
        ).astype(float)
        found = fit_quotient(basis, basis[:, : below + 1], (y - centre) / scale, LEVELLING_ROUNDS)
        if found and not _has_pole(found.bottom):
            numerator, denominator = Chebyshev(found.top, domain), Chebyshev(found.bottom, domain)
            yield Rational(
                numerator * scale + denominator * centre, denominator, float(found.errors.max() * scale)
            )


def _has_pole(denominator: Floats) -> bool:
    roots = Chebyshev(denominator).roots()
    return bool(((np.abs(np.imag(roots)) < _NEARLY_REAL) & (np.abs(np.real(roots)) <= 1)).any())
