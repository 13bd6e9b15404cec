"""What the elementary functions share: polynomials, split constants and rounding."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from fractions import Fraction
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from gpc.codegen.floats import FloatFormat

if TYPE_CHECKING:
    from gpc.codegen.emit.lanes import Bits, Lanes

_SERIES_TERMS = 40
_EXACT_BITS = 320


def _odd_series(inverse: int, sign: int) -> Fraction:
    """atan(1/inverse) for a sign of -1, and atanh(1/inverse) for +1."""
    one = 1 << _EXACT_BITS
    terms = range(_EXACT_BITS // 2)
    return Fraction(sum(sign**n * (one // ((2 * n + 1) * inverse ** (2 * n + 1))) for n in terms), one)


PI = 16 * _odd_series(5, -1) - 4 * _odd_series(239, -1)  # Machin's formula
LN2 = 2 * _odd_series(3, 1)


class Series(NamedTuple):
    """A power series, needed from `low` to `high`, whose error is multiplied by at most `weight` in use."""

    coefficient: Callable[[int], float]
    low: float
    high: float
    weight: float

    def at(self, x: Lanes) -> Lanes:
        """Evaluate by Horner's rule, with the fewest terms that keep the result within x's tolerance."""
        low, high = np.fmax(self.low, x.bounds[0]), np.fmin(self.high, x.bounds[1])
        needed = self._replace(low=float(low), high=float(high)) if low < high else self
        *rest, leading = _economised(needed, x.tolerance)
        result = x.like(leading)
        for coefficient in reversed(rest):
            result = result.fma(x, coefficient)
        return result


@functools.lru_cache
def _economised(series: Series, tolerance: float) -> list[float]:
    """The remainder after division by a Chebyshev polynomial, which is close to the minimax polynomial."""
    algebra = np.polynomial.polynomial
    whole = [series.coefficient(n) for n in range(_SERIES_TERMS)]
    middle, radius = (series.high + series.low) / 2, (series.high - series.low) / 2
    for terms in range(1, _SERIES_TERMS):
        roots = [middle + radius * math.cos(math.pi * (k + 0.5) / terms) for k in range(terms)]
        quotient, remainder = algebra.polydiv(whole, algebra.polyfromroots(roots))
        largest = np.abs(algebra.polyval([series.low, series.high], quotient)).max()
        if series.weight * largest * 2 * (radius / 2) ** terms <= tolerance:
            return [float(coefficient) for coefficient in np.asarray(remainder)]
    raise ArithmeticError("the series converges too slowly")


def split(number: Fraction, bits: int, pieces: int) -> list[float]:
    """Floats that sum to the number. All but the last have only `bits` bits, so their products are exact."""
    parts = []
    for _ in range(pieces - 1):
        unit = Fraction(2) ** (math.frexp(number)[1] - bits)
        part = round(number / unit) * unit
        parts.append(float(part))
        number -= part
    return [*parts, float(number)]


def _rounder(form: FloatFormat) -> float:
    """Adding this leaves no fraction bits, and the whole part in the low bits. Plain SSE2 cannot round."""
    return 1.5 / form.epsilon


def nearest_whole(x: Lanes, factor: float = 1.0) -> tuple[Lanes, Bits]:
    """`x*factor` rounded, as a float and as an integer, for magnitudes below 1/(2 epsilon)."""
    rounder = x.like(_rounder(x.form))
    shifted = x.fma(factor, rounder)
    return shifted - rounder, shifted.bits() - rounder.bits()


def small_integer_as_float(integer: Bits) -> Lanes:
    rounder = integer.shape.splat(_rounder(integer.shape.form))
    return (integer + rounder.bits()).as_float() - rounder


def power_of_two(exponent: Bits) -> Lanes:
    form = exponent.shape.form
    return ((exponent + form.exponent_bias) << form.fraction_bits).as_float()


def times_power_of_two(x: Lanes, exponent: Bits) -> Lanes:
    """For x near one."""
    return x.ldexp(exponent) if x.unit.has_ldexp else times_two_factors(x, exponent)


def times_two_factors(x: Lanes, exponent: Bits) -> Lanes:
    """Two factors reach subnormal and infinite results with a single rounding."""
    half = exponent >> 1
    return x * power_of_two(half) * power_of_two(exponent - half)


def at_most(x: Lanes, limit: float) -> Lanes:
    """NaN stays NaN."""
    return (x > limit).choose(limit, x)


def at_least(x: Lanes, limit: float) -> Lanes:
    """NaN stays NaN."""
    return (x < limit).choose(limit, x)
