"""The exponential, the logarithm and the hyperbolic tangent."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from gpc.codegen.elementary.tools import (
    LN2,
    Series,
    at_least,
    at_most,
    nearest_whole,
    power_of_two,
    small_integer_as_float,
    split,
    times_power_of_two,
)
from gpc.codegen.floats import FloatFormat

if TYPE_CHECKING:
    from gpc.codegen.emit.lanes import Bits, Lanes

LARGEST_RATIO_SQUARED = 0.0295  # of (m - 1)/(m + 1), for m between sqrt(1/2) and sqrt(2)

_EXP = Series(lambda n: 1 / math.factorial(n + 2), -0.347, 0.347, weight=0.35)  # (exp(r) - 1 - r)/r**2
_LOG = Series(lambda n: 2 / (2 * n + 3), 0.0, LARGEST_RATIO_SQUARED, weight=0.015)  # (2 atanh(s) - 2s)/s**3
_SATURATED = 20.0  # the hyperbolic tangent rounds to 1 from here on


def exp(x: Lanes, tail: Lanes | None = None) -> Lanes:
    """exp(x + tail), where the tail lies below the last bit of x."""
    limit = (x.form.exponent_bias + x.form.fraction_bits + 2) * math.log(2)
    doublings, rest = _reduce(at_least(at_most(x, limit), -limit))
    rest = rest if tail is None else rest + tail
    return times_power_of_two(_EXP.at(rest).fma(rest, 1.0).fma(rest, 1.0), doublings)


def tanh(x: Lanes) -> Lanes:
    doublings, rest = _reduce(at_most(abs(x), _SATURATED) * 2.0)
    scale = power_of_two(doublings)
    exp_minus_one = (rest * rest).fma(_EXP.at(rest), rest).fma(scale, scale - 1.0)
    return (exp_minus_one / (exp_minus_one + 2.0)).with_sign_of(x)


def log(x: Lanes) -> Lanes:
    exponent, excess = decompose(x)
    ratio = excess / (excess + 2.0)
    square = ratio * ratio
    # 2*ratio equals excess - ratio*excess, and that form leaves the largest term exact.
    correction = ratio * square.fma(_LOG.at(square), -excess)
    high, low = ln2_pieces(x.form)
    return with_log_specials(x, exponent.fma(high, excess + exponent.fma(low, correction)))


def decompose(x: Lanes) -> tuple[Lanes, Lanes]:
    """(e, f) such that x = 2**e * (1 + f), with 1 + f between sqrt(1/2) and sqrt(2)."""
    form = x.form
    subnormal = x < math.ldexp(1.0, 1 - form.exponent_bias)
    bits = subnormal.choose(x * (1 / form.epsilon), x).bits()
    exponent = (bits - x.like(math.sqrt(0.5)).bits()) >> form.fraction_bits
    significand = (bits - (exponent << form.fraction_bits)).as_float()
    whole = small_integer_as_float(exponent)
    return subnormal.choose(whole - form.fraction_bits, whole), significand - 1.0


def with_log_specials(x: Lanes, logarithm: Lanes) -> Lanes:
    not_positive = x.equals(0.0).choose(-math.inf, math.nan)
    return (x > 0.0).choose((x < math.inf).choose(logarithm, x), not_positive)


def ln2_pieces(form: FloatFormat) -> list[float]:
    """The first piece times any exponent of the format is exact."""
    return split(LN2, form.fraction_bits - form.exponent_bias.bit_length(), pieces=2)


def _reduce(x: Lanes) -> tuple[Bits, Lanes]:
    """(k, r) such that exp(x) = 2**k * exp(r), with r as small as possible."""
    whole, doublings = nearest_whole(x, 1 / math.log(2))
    high, low = ln2_pieces(x.form)
    return doublings, whole.fma(-low, whole.fma(-high, x))
