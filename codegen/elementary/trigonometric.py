"""Sine, cosine and tangent."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from fractions import Fraction
from typing import TYPE_CHECKING, NamedTuple

from gpc.codegen.elementary.tools import PI, Series, nearest_whole, split
from gpc.codegen.floats import FLOAT32, FLOAT64

if TYPE_CHECKING:
    from gpc.codegen.emit.lanes import Bits, Lanes, Mask


@functools.cache
def _tangent_coefficient(n: int) -> float:
    """Of x**(2n + 1); the recurrence says that the derivative is one plus the square."""
    if n == 0:
        return 1.0
    return sum(_tangent_coefficient(k) * _tangent_coefficient(n - 1 - k) for k in range(n)) / (2 * n + 1)


# Both are (f(r) - r)/r**3 in powers of r**2.
_SINE = Series(lambda n: (-1) ** (n + 1) / math.factorial(2 * n + 3), 0.0, 2.48, weight=3.9)
_TANGENT = Series(lambda n: _tangent_coefficient(n + 1), 0.0, 0.62, weight=0.5)


class _Quick(NamedTuple):
    """Up to 2**`reach`, whole periods can be taken off exactly in so many pieces of so many bits."""

    reach: int
    pieces: int
    bits: int


# By format, and by whether a fused multiply-add makes up for pieces that are too long to multiply exactly.
_QUICK = {
    (FLOAT32, False): _Quick(reach=11, pieces=4, bits=13),
    (FLOAT32, True): _Quick(reach=16, pieces=3, bits=24),
    (FLOAT64, False): _Quick(reach=24, pieces=4, bits=29),
    (FLOAT64, True): _Quick(reach=40, pieces=3, bits=53),
}
# A float32 times 26 bits is exact in float64, and eight such pieces outlast the largest float32.
_INVERSE_BITS, _INVERSE_PIECES = 26, 8
_SLOW_LANES = 16


class _Reduced(NamedTuple):
    """An angle as `rest` plus some periods; `odd` has its sign bit set where their number is odd."""

    rest: Lanes
    odd: Bits


def sin(x: Lanes) -> Lanes:
    return _flipped(_periodic("sin", abs(x), PI, 0.0, _sine), _sign_bit(x))


def cos(x: Lanes) -> Lanes:
    return _periodic("cos", abs(x), PI, 0.5, _sine)


def tan(x: Lanes) -> Lanes:
    return _flipped(_periodic("tan", abs(x), PI / 2, 0.0, _tangent), _sign_bit(x))


def _sine(angle: _Reduced) -> Lanes:
    return _flipped(_odd_function(_SINE, angle.rest), angle.odd)


def _tangent(angle: _Reduced) -> Lanes:
    tangent = _odd_function(_TANGENT, angle.rest)
    return angle.odd.is_negative().choose(tangent.like(-1.0) / tangent, tangent)


def _odd_function(series: Series, x: Lanes) -> Lanes:
    square = x * x
    return (x * square).fma(series.at(square), x)


def _periodic(
    name: str, x: Lanes, period: Fraction, phase: float, finish: Callable[[_Reduced], Lanes]
) -> Lanes:
    """`finish` applied to x + phase*period, for x that is not negative."""
    return finish(_reduce(x, period, phase)).patched(
        x,
        _is_huge,
        lambda part: part.intrinsic(name) if x.form is FLOAT64 else finish(_reduce_huge(part, period, phase)),
        count=1 if x.form is FLOAT64 else _SLOW_LANES,
    )


def _is_huge(x: Lanes) -> Mask:
    """Beyond the quick reduction, but finite. One more in the exponent wraps infinity and NaN around."""
    one = 1 << x.form.fraction_bits
    return x.bits() + one > x.like(2.0 ** _QUICK[x.form, x.unit.has_fma].reach).bits() + one


def _reduce(x: Lanes, period: Fraction, phase: float) -> _Reduced:
    """Cody and Waite's reduction. Infinity becomes NaN."""
    if phase:
        whole, integer = nearest_whole(x.fma(float(1 / period), phase))
        whole = whole - phase
    else:
        whole, integer = nearest_whole(x, float(1 / period))
    rest, quick = x, _QUICK[x.form, x.unit.has_fma]
    for piece in split(period, quick.bits, quick.pieces):
        rest = whole.fma(-piece, rest)
    return _Reduced(rest, integer << (x.form.bits - 1))


def _reduce_huge(x: Lanes, period: Fraction, phase: float) -> _Reduced:
    """Payne and Hanek's idea for float32: multiply exactly by pieces of 1/period, and keep the fractions."""
    wide = x.convert(FLOAT64)
    fraction, periods = wide.like(phase), wide.like(0.0)
    for piece in split(1 / period, _INVERSE_BITS, _INVERSE_PIECES):
        fraction = fraction + _without_pairs(wide * piece)
        whole, _ = nearest_whole(fraction)
        fraction, periods = fraction - whole, periods + whole
    _, integer = nearest_whole(periods.convert(FLOAT32))
    return _Reduced((fraction * float(period)).convert(FLOAT32), integer << (FLOAT32.bits - 1))


def _without_pairs(product: Lanes) -> Lanes:
    """A product of 50 bits, less the nearest even number. A large one is even already."""
    pairs, _ = nearest_whole(product, 0.5)
    is_even = abs(product) > 0.5 / FLOAT64.epsilon
    return is_even.choose(product - product, pairs.fma(-2.0, product))


def _sign_bit(x: Lanes) -> Bits:
    return x.bits() & x.like(-0.0).bits()


def _flipped(x: Lanes, sign_bit: Bits) -> Lanes:
    return (x.bits() ^ sign_bit).as_float()
