"""The power function, as exp(b*log(a)) with a logarithm of more than working precision."""

from __future__ import annotations

import math
from fractions import Fraction
from typing import TYPE_CHECKING, NamedTuple

from gpc.codegen.elementary.exponential import (
    LARGEST_RATIO_SQUARED,
    decompose,
    exp,
    ln2_pieces,
    log,
    with_log_specials,
)
from gpc.codegen.elementary.tools import Series, split
from gpc.codegen.floats import FLOAT32, FLOAT64

if TYPE_CHECKING:
    from gpc.codegen.emit.lanes import Lanes, Mask

# (2 atanh(s) - 2s - 2s**3/3)/s**5. An exponent near overflow magnifies its error a thousand times.
_LOG_TAIL = Series(lambda n: 2 / (2 * n + 5), 0.0, LARGEST_RATIO_SQUARED, weight=0.45)
_HALF_SIGNIFICAND = 27
_BEYOND_RANGE = 1000.0  # the exponential of this overflows, and of its negative underflows


class _Pair(NamedTuple):
    """A float64 and its rounding error."""

    high: Lanes
    low: Lanes


def power(base: Lanes, exponent: Lanes) -> Lanes:
    """With the special cases of C99's pow."""
    size = abs(base)
    if base.form is FLOAT32:
        magnitude = exp(log(size.convert(FLOAT64)) * exponent.convert(FLOAT64)).convert(FLOAT32)
    else:
        magnitude = _precise_power(size, exponent)
    whole = _is_whole(exponent)
    odd = whole & ~_is_whole(exponent * 0.5)
    result = odd.choose(magnitude.with_sign_of(base), magnitude)
    result = ((base < 0.0) & (base > -math.inf) & ~whole).choose(math.nan, result)
    is_one = exponent.equals(0.0) | base.equals(1.0) | (size.equals(1.0) & abs(exponent).equals(math.inf))
    return is_one.choose(1.0, result)


def _is_whole(x: Lanes) -> Mask:
    size, no_fraction = abs(x), 1 / x.form.epsilon
    return (size > no_fraction) | ((size + no_fraction) - no_fraction).equals(size)


def _precise_power(base: Lanes, exponent: Lanes) -> Lanes:
    logarithm = _precise_log(base)
    product = _product(with_log_specials(base, logarithm.high), exponent)
    tail = logarithm.low.fma(exponent, product.low)
    return exp(product.high, (abs(product.high) < _BEYOND_RANGE).choose(tail, 0.0))


def _precise_log(x: Lanes) -> _Pair:
    exponent, excess = decompose(x)
    ratio = _ratio(excess)
    square = _times(ratio, ratio)
    two_thirds = _Pair(*(x.like(part) for part in split(Fraction(2, 3), FLOAT64.fraction_bits, pieces=2)))
    series = _plus(two_thirds, _Pair(square.high * _LOG_TAIL.at(square.high), x.like(0.0)))
    of_significand = _plus(_Pair(ratio.high * 2.0, ratio.low * 2.0), _times(_times(square, ratio), series))
    high, low = ln2_pieces(FLOAT64)
    return _sum(*_plus(_Pair(exponent * high, exponent * low), of_significand))


def _ratio(excess: Lanes) -> _Pair:
    """excess/(2 + excess)."""
    divisor = _sum(excess.like(2.0), excess)
    quotient = excess / divisor.high
    back = _product(quotient, divisor.high)
    return _Pair(quotient, ((excess - back.high) - back.low - quotient * divisor.low) / divisor.high)


def _sum(larger: Lanes, smaller: Lanes) -> _Pair:
    high = larger + smaller
    return _Pair(high, (larger - high) + smaller)


def _plus(larger: _Pair, smaller: _Pair) -> _Pair:
    total = _sum(larger.high, smaller.high)
    return _Pair(total.high, total.low + larger.low + smaller.low)


def _product(a: Lanes, b: Lanes) -> _Pair:
    """Dekker's product, which needs no fused multiply-add."""
    x, y, high = _halves(a), _halves(b), a * b
    return _Pair(high, x.low.fma(y.low, x.low.fma(y.high, x.high.fma(y.low, x.high.fma(y.high, -high)))))


def _times(a: _Pair, b: _Pair) -> _Pair:
    product = _product(a.high, b.high)
    return _Pair(product.high, a.high.fma(b.low, a.low.fma(b.high, product.low)))


def _halves(x: Lanes) -> _Pair:
    high = (x.bits() & (-1 << _HALF_SIGNIFICAND)).as_float()
    return _Pair(high, x - high)
