"""Quotients of two polynomials, fitted to points for the largest error."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.polynomial import Chebyshev, chebyshev

from gpc.codegen.ir import Floats

_PLAIN_ROUNDS, _ROUNDS = 4, 24
_NEARLY_REAL = 1e-3


class Rational(NamedTuple):
    numerator: Chebyshev
    denominator: Chebyshev
    error: float


def rationals(x: Floats, y: Floats, most_constants: int) -> Iterator[Rational]:
    """With ever more constants, and never a pole between the lowest and the highest x."""
    for constants in range(3, most_constants + 1):
        below = (constants - 1) // 2
        if found := _fit(x, y, constants - 1 - below, below):
            yield found


def _fit(x: Floats, y: Floats, above: int, below: int) -> Rational | None:
    """Sanathanan and Koerner's iteration makes the problem linear, and Lawson's weights level its error."""
    domain, centre, scale = [x.min(), x.max()], y.mean(), np.ptp(y) or 1.0
    basis = chebyshev.chebvander(np.polynomial.polyutils.mapdomain(x, domain, [-1, 1]), above)
    target, upper, lower = (y - centre) / scale, basis, basis[:, : below + 1]
    system = np.hstack([upper, -target[:, None] * lower[:, 1:]])
    weights, divisor, best = np.ones(len(x)), np.ones(len(x)), None
    for turn in range(_ROUNDS):
        roots = np.sqrt(weights) / divisor
        solution = np.linalg.lstsq(system * roots[:, None], target * roots)[0]
        top, bottom = solution[: above + 1], np.concatenate([[1.0], solution[above + 1 :]])
        signed = lower @ bottom
        divisor = np.maximum(np.abs(signed), np.finfo(float).eps)
        errors = np.abs(upper @ top - target * signed) / divisor
        if signed.min() > 0 and (best is None or errors.max() < best[0]):
            best = errors.max(), top, bottom
        if turn >= _PLAIN_ROUNDS and (weights @ errors) > 0:
            weights = weights * errors / (weights @ errors)
    if best is None:
        return None
    error, top, bottom = best
    numerator, denominator = Chebyshev(top, domain), Chebyshev(bottom, domain)
    poles = Chebyshev(bottom).roots()
    if ((np.abs(np.imag(poles)) < _NEARLY_REAL) & (np.abs(np.real(poles)) <= 1)).any():
        return None
    return Rational(numerator * scale + denominator * centre, denominator, float(error * scale))
