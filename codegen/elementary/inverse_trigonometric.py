"""Arc sine, arc cosine and arc tangent."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from gpc.codegen.elementary.tools import PI, Series, split

if TYPE_CHECKING:
    from gpc.codegen.emit.lanes import Lanes, Mask

# Both are (f(s) - s)/s**3 in powers of s**2.
_ARC_SINE = Series(lambda n: math.comb(2 * n + 2, n + 1) / 4 ** (n + 1) / (2 * n + 3), 0.0, 0.25, weight=0.5)
_ARC_TANGENT = Series(lambda n: (-1) ** (n + 1) / (2 * n + 3), 0.0, 0.172, weight=0.2)
_TAN_EIGHTH_PI = math.sqrt(2) - 1


def asin(x: Lanes) -> Lanes:
    near_one, angle = _folded_arc_sine(x)
    return near_one.choose(_plus_quarters(angle * -2.0, x.like(1.0)), angle).with_sign_of(x)


def acos(x: Lanes) -> Lanes:
    near_one, angle = _folded_arc_sine(x)
    signed = angle.with_sign_of(x)
    quarters = near_one.choose((x < 0.0).choose(2.0, 0.0), 1.0)
    return _plus_quarters(near_one.choose(signed * 2.0, -signed), quarters)


def atan(x: Lanes) -> Lanes:
    size = abs(x)
    beyond_small, large = size > _TAN_EIGHTH_PI, size > 1 / _TAN_EIGHTH_PI
    numerator = large.choose(-1.0, beyond_small.choose(size - 1.0, size))
    denominator = large.choose(size, beyond_small.choose(size + 1.0, 1.0))
    ratio = numerator / denominator
    square = ratio * ratio
    angle = (ratio * square).fma(_ARC_TANGENT.at(square), ratio)
    return _plus_quarters(angle, large.choose(1.0, beyond_small.choose(0.5, 0.0))).with_sign_of(x)


def _folded_arc_sine(x: Lanes) -> tuple[Mask, Lanes]:
    """asin(|x|) up to a half; beyond that asin(sqrt((1 - |x|)/2)), which is half of acos(|x|)."""
    size = abs(x)
    near_one = size > 0.5
    square = near_one.choose((1.0 - size) * 0.5, size * size)
    sine = near_one.choose(square.sqrt(), size)
    return near_one, (sine * square).fma(_ARC_SINE.at(square), sine)


def _plus_quarters(angle: Lanes, quarter_turns: Lanes) -> Lanes:
    high, low = split(PI / 2, angle.form.fraction_bits, pieces=2)
    return quarter_turns.fma(high, quarter_turns.fma(low, angle))
