"""The operations of a routine: what each computes, how far its result can reach, and its C."""

import itertools
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gpc.codegen.operators import BY_NAME, Helper, Spelling

Numbers = NDArray[Any]
Bounds = tuple[Numbers, Numbers]  # the lowest and the highest value in each box of inputs

_HALF_WORD, _LOW_HALF = 16, 0xFFFF
MUL_HIGH_ERROR = 3  # in the result's last place


class Primitive(NamedTuple):
    """In C a string is a template for the operands. Without a rule, the bounds lie at the corners."""

    run: Callable[..., Numbers]
    c: Spelling
    rule: Callable[..., Bounds] | None = None

    def bounds(self, *operands: Bounds) -> Bounds:
        return self.rule(*operands) if self.rule else _corners(self.run, *operands)


def _corners(run: Callable[..., Numbers], *operands: Bounds) -> Bounds:
    values = np.array(np.broadcast_arrays(*(run(*corner) for corner in itertools.product(*operands))))
    return values.min(axis=0), values.max(axis=0)


def _unless(is_doubtful: Numbers, bounds: Bounds) -> Bounds:
    """Where there is doubt, all that is known is the type."""
    low, high = bounds
    limits = np.iinfo(low.dtype) if low.dtype.kind == "i" else None
    least, most = (limits.min, limits.max) if limits else (np.nan, np.nan)
    return np.where(is_doubtful, least, low), np.where(is_doubtful, most, high)


def _wrapping(run: Callable[..., Numbers], estimate: Callable[..., Numbers]) -> Callable[..., Bounds]:
    def rule(*operands: Bounds) -> Bounds:
        bounds = _corners(run, *operands)
        if bounds[0].dtype.kind != "i":
            return bounds
        low, high = _corners(lambda *corner: estimate(*(end.astype(float) for end in corner)), *operands)
        return _unless(np.maximum(-low, high) >= np.iinfo(bounds[0].dtype).max, bounds)

    return rule


def _straddles_zero(a: Bounds) -> Numbers:
    return ~((a[0] >= 0) | (a[1] < 0))


def _magnitudes(a: Bounds) -> Bounds:
    return np.maximum(np.maximum(a[0], -a[1]), 0), np.maximum(-a[0], a[1])


def _masked(a: Bounds, mask: Bounds) -> Bounds:
    """For a constant mask that keeps either the lowest bits or the highest."""
    low, high = a[0] & mask[0], a[1] & mask[0]
    wraps = (mask[0] >= 0) & (a[0] - low != a[1] - high)
    return np.where(wraps, 0, low), np.where(wraps, mask[0], high)


def _chosen(flag: Bounds, a: Bounds, b: Bounds) -> Bounds:
    def end(pick: Callable[..., Numbers], side: int) -> Numbers:
        return np.where(flag[0], a[side], np.where(flag[1], pick(a[side], b[side]), b[side]))

    return end(np.minimum, 0), end(np.maximum, 1)


def _limit(pick: Callable[..., Numbers]) -> Callable[..., Bounds]:
    """An operand without bounds can be anything."""

    def rule(a: Bounds, b: Bounds) -> Bounds:
        low, high = (np.nan_to_num(a[0], nan=-np.inf), np.nan_to_num(a[1], nan=np.inf))
        return pick(low, b[0]), pick(high, b[1])

    return rule


def _comparison(run: Callable[..., Numbers], sign: str) -> Primitive:
    def rule(a: Bounds, b: Bounds) -> Bounds:
        return run(a[1], b[0]), run(a[0], b[1]) | np.isnan(a[0]) | np.isnan(b[1])

    return Primitive(run, f"{{0}} {sign} {{1}}", rule)


def _reinterpretation(kind: str, body: str) -> Primitive:
    def run(a: Numbers) -> Numbers:
        return a.view(f"{kind}{a.itemsize}")

    def rule(a: Bounds) -> Bounds:
        return _unless(_straddles_zero(a) & (a[0] != a[1]), _corners(run, a))

    return Primitive(run, Helper("union {{ {float} number; {bits} bits; }} both;\n" + body), rule)


def _mul_high(a: Numbers, b: Numbers) -> Numbers:
    a_high, b_high = a >> _HALF_WORD, b >> _HALF_WORD
    crossed = (a_high * (b & _LOW_HALF) >> _HALF_WORD) + ((a & _LOW_HALF) * b_high >> _HALF_WORD)
    return np.asarray(a_high * b_high + crossed)


def _mul_high_bounds(a: Bounds, b: Bounds) -> Bounds:
    low, high = _corners(lambda x, y: x * y >> 2 * _HALF_WORD, a, b)
    return low - MUL_HIGH_ERROR, high


def _divide(a: Numbers, b: Numbers, bits: Numbers) -> Numbers:
    return np.asarray(np.minimum(2 * ((a << bits - 1) // b) + 1, (1 << bits) - 1))


_MUL_HIGH = """\
/* a*b/2^32 without 64-bit arithmetic. */
const int32_t a_high = a >> 16, b_high = b >> 16;
return a_high*b_high + (a_high*(b & 0xffff) >> 16) + ((a & 0xffff)*b_high >> 16);"""

_DIVIDE = """\
/* a*2^c/b for |a| <= b, a bit at a time. */
int32_t quotient = 0;
do {{
    quotient *= 2;
    if (a < 0) {{
        a = 2*a + b;
        --quotient;
    }} else {{
        a = 2*a - b;
        ++quotient;
    }}
}} while (--c);
return quotient;"""

_SQRT = """\
#if defined(__GNUC__) && defined(__arm__) && defined(__ARM_FP) && (__ARM_FP & {bytes})
__asm__("vsqrt.f{width} %{modifier}0, %{modifier}1" : "={register}"(a) : "{register}"(a));
return a;
#else
/* A bit at a time, and so rounded as an instruction would round it. */
const {bits} one = ({bits})1 << {fraction_bits};
union {{ {float} number; {bits} bits; }} both;
{bits} rest, root = 0, bit, exponent;
both.number = a;
if (2*both.bits == 0 || both.bits == (2*{bias} + 1)*one) return a; /* zero or infinity */
if (both.bits >> {fraction_bits} > 2*{bias}) {{ /* negative or NaN */
    both.bits = ~root;
    return both.number;
}}
exponent = (both.bits >> {fraction_bits}) + {bias};
rest = both.bits & (one - 1);
if (exponent > {bias}) rest |= one;
else for (++exponent; rest < one; --exponent) rest <<= 1;
rest <<= 1 + (exponent & 1);
for (bit = 2*one; bit; bit >>= 1, rest <<= 1) {{
    if (rest >= 2*root + bit) {{
        rest -= 2*root + bit;
        root += bit;
    }}
}}
both.bits = ((exponent/2 - 1) << {fraction_bits}) + (root + 1)/2;
return both.number;
#endif"""


def _shift_left(a: Numbers, places: Numbers) -> Numbers:
    return np.asarray(a << places.astype(a.dtype))


PRIMITIVES = {
    "add": Primitive(np.add, BY_NAME["add"].c, _wrapping(np.add, np.add)),
    "sub": Primitive(np.subtract, BY_NAME["sub"].c, _wrapping(np.subtract, np.subtract)),
    "mul": Primitive(np.multiply, BY_NAME["mul"].c),
    "div": Primitive(
        np.divide, BY_NAME["div"].c, lambda a, b: _unless(~(b[0] * b[1] > 0), _corners(np.divide, a, b))
    ),
    "neg": Primitive(np.negative, BY_NAME["neg"].c),
    "square": Primitive(np.square, "{0}*{0}", lambda a: _corners(np.square, _magnitudes(a))),
    "abs": Primitive(lambda a: np.where(a < 0, -a, a), "{0} < 0 ? -{0} : {0}", _magnitudes),
    "min": Primitive(lambda a, b: np.where(a < b, a, b), "{0} < {1} ? {0} : {1}", _limit(np.fmin)),
    "max": Primitive(lambda a, b: np.where(a > b, a, b), "{0} > {1} ? {0} : {1}", _limit(np.fmax)),
    "sqrt": Primitive(np.sqrt, Helper(_SQRT)),
    "shr": Primitive(lambda a, places: a >> places.astype(a.dtype), "{0} >> {1}"),
    "shl": Primitive(_shift_left, "{0} << {1}", _wrapping(_shift_left, lambda a, places: a * 2**places)),
    "and": Primitive(np.bitwise_and, "{0} & {1}", _masked),
    "xor": Primitive(
        np.bitwise_xor,
        "{0} ^ {1}",
        lambda a, b: _unless((a[0] != a[1]) | (b[0] != b[1]), _corners(np.bitwise_xor, a, b)),
    ),
    "less": _comparison(np.less, "<"),
    "at_most": _comparison(np.less_equal, "<="),
    "both": Primitive(np.logical_and, "{0} && {1}"),
    "either": Primitive(np.logical_or, "{0} || {1}"),
    "not": Primitive(np.logical_not, "!{0}"),
    "select": Primitive(np.where, "{0} ? {1} : {2}", _chosen),
    "to_bits": _reinterpretation("i", "both.number = a;\nreturn both.bits;"),
    "from_bits": _reinterpretation("f", "both.bits = a;\nreturn both.number;"),
    "truncate": Primitive(np.trunc, "(int32_t){0}"),
    "as_float": Primitive(np.asarray, "({float}){0}"),
    "mul_high": Primitive(_mul_high, Helper(_MUL_HIGH), _mul_high_bounds),
    "divide": Primitive(_divide, Helper(_DIVIDE)),
}
