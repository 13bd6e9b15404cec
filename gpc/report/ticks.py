"""Round numbers along an axis of the page."""

import math
from decimal import Decimal

from gpc.report.chart import Axis

_MOST_TICKS = 7
_ROOM_IN_LETTERS = 34  # for all the labels of an axis, side by side
_SUFFIXES = ((9, "G"), (6, "M"), (3, "k"))
_PLAIN_EXPONENTS = range(-4, 6)
_LEAST_SHORTENED = 10_000


def ticks(axis: Axis) -> dict[float, str]:
    """The label at each place. Decimals keep `0.1 + 0.2` from showing."""
    places = _logarithmic(axis) if axis.is_log else _linear(axis)
    is_count = axis.is_whole and max(places, default=0) >= _LEAST_SHORTENED
    labels = [_label(place.normalize(), is_count) for place in places]
    stride = math.ceil(sum(map(len, labels)) / _ROOM_IN_LETTERS) or 1
    return dict(zip(map(float, places[::stride]), labels[::stride], strict=True))


def _linear(axis: Axis) -> list[Decimal]:
    low, high = Decimal(axis.low), Decimal(axis.high)
    least = max((high - low) / _MOST_TICKS, Decimal(axis.is_whole))
    steps = (Decimal(digit).scaleb(least.adjusted()) for digit in (1, 2, 5, 10))
    step = next(step for step in steps if step >= least)
    return [count * step for count in range(math.ceil(low / step), math.floor(high / step) + 1)]


def _logarithmic(axis: Axis) -> list[Decimal]:
    first, last = math.floor(math.log10(axis.low)), math.ceil(math.log10(axis.high))
    digits = (1, 3) if axis.high < 1000 * axis.low else (1,)
    places = (Decimal(digit).scaleb(power) for power in range(first, last + 1) for digit in digits)
    inside = [place for place in places if axis.low <= place <= axis.high]
    return inside[:: math.ceil(len(inside) / _MOST_TICKS)]


def _label(place: Decimal, is_count: bool) -> str:
    for power, suffix in _SUFFIXES if is_count else ():
        if power <= place.adjusted() < power + 3:
            return f"{place.scaleb(-power):f}{suffix}"
    is_plain = place.adjusted() in _PLAIN_EXPONENTS
    text = f"{place:f}" if is_plain else min(f"{place:f}", f"{place:e}".replace("+", ""), key=len)
    return text.replace("-", "\N{MINUS SIGN}")
