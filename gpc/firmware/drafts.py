"""Formulas of one input that need no search: partial fractions, and splines."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.polynomial import Polynomial

from gpc.codegen.approximation.rational import Rational, rationals
from gpc.codegen.ir import Floats
from gpc.codegen.names import quote

MOST_KNOTS = 32
_MOST_POINTS = 1024
_MOST_CONSTANTS, _ROWS_PER_CONSTANT = 18, 2.5
_SPLINE_DEGREES = (3, 1)


def partial_fractions(name: str, x: Floats, y: Floats) -> Iterator[str]:
    """With ever more terms."""
    x, y = _thinned(x, y, _MOST_POINTS)
    for rational in rationals(x, y, min(int(len(x) / _ROWS_PER_CONSTANT), _MOST_CONSTANTS)):
        with np.errstate(all="ignore"):
            yield " + ".join(_fractions(quote(name), rational))


def splines(name: str, x: Floats, y: Floats) -> Iterator[str]:
    """With ever more knots, each where the error is largest, and as a sum of truncated powers."""
    from scipy.interpolate import generate_knots, make_lsq_spline

    x, y = _thinned(x, y, 8 * _MOST_POINTS)
    for degree in (degree for degree in _SPLINE_DEGREES if len(x) > degree + 1):
        most = min(MOST_KNOTS + 2 * (degree + 1), len(x) + degree + 1)
        for knots in generate_knots(x, y, k=degree, s=np.finfo(float).tiny, nest=max(most, 2 * (degree + 1))):
            spline, starts = make_lsq_spline(x, y, knots, degree), knots[degree : -degree - 1]
            jumps = np.diff(spline(starts, degree)) / math.factorial(degree)
            taylor = [spline(x[0], power) / math.factorial(power) for power in range(degree + 1)]
            bends = [
                f"{jump}*max({quote(name)} - {knot}, 0)**{degree}"
                for jump, knot in zip(jumps, starts[1:], strict=True)
            ]
            yield " + ".join([_horner(f"({quote(name)} - {x[0]})", np.array(taylor)), *bends])


def _thinned(x: Floats, y: Floats, most: int) -> tuple[Floats, Floats]:
    """In order, with each x once."""
    distinct, places = np.unique(x, return_inverse=True)
    means = np.bincount(places, y) / np.bincount(places)
    kept = np.unique(np.linspace(0, len(distinct) - 1, most).round().astype(int))
    return distinct[kept], means[kept]


def _fractions(x: str, rational: Rational) -> Iterator[str]:
    """A pair of complex poles makes one real term."""
    numerator, denominator, _ = rational
    yield _horner(x, (numerator // denominator).convert(kind=Polynomial).coef)
    for pole in denominator.roots().astype(complex):
        residue = numerator(pole) / denominator.deriv()(pole)
        if pole.imag == 0:
            yield f"{residue.real}/({x} - {pole.real})"
        elif pole.imag > 0:
            above = _horner(x, 2 * np.array([-(residue * pole.conjugate()).real, residue.real]))
            yield f"({above})/(({x} - {pole.real})**2 + {pole.imag**2})"


def _horner(x: str, coefficients: Floats) -> str:
    *rest, text = map(str, coefficients)
    for coefficient in reversed(rest):
        text = f"({text})*{x} + {coefficient}"
    return text
