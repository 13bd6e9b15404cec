"""Pieces of the operator table's interval rules.

A rule is two formulas: the lowest and the highest result for operands in [a0, a1] and [b0, b1]. Where the
operator is undefined somewhere in there, one of them is not finite.
"""

Bounds = tuple[str, str]

LEAST_MAGNITUDE, GREATEST_MAGNITUDE = "max(max(a0, -a1), 0)", "max(-a0, a1)"
_HALF_TURN = 3.14  # a little less, for rounding


def rising(name: str) -> Bounds:
    return f"{name}(a0)", f"{name}(a1)"


def hull(*values: str) -> Bounds:
    low, high = values[0], values[0]
    for value in values[1:]:
        low, high = f"min({low}, {value})", f"max({high}, {value})"
    return low, high


def corners(operation: str) -> Bounds:
    """For an operation, such as "{}*{}", that is monotonic in each operand."""
    return hull(*(operation.format(a, b) for a in ("a0", "a1") for b in ("b0", "b1")))


def provided(bounds: Bounds, condition: str) -> Bounds:
    """The condition is 1 or 0."""
    low, high = bounds
    return f"({low})/({condition})", high


def wave(name: str, slope: str) -> Bounds:
    """Within half a turn, there is a peak or a trough only where the slope changes its sign."""
    first, last, is_wide = slope.format("a0"), slope.format("a1"), f"less({_HALF_TURN}, a1 - a0)"
    has_trough, has_peak = (
        f"max({is_wide}, less({one}, 0)*less(0, {other}))" for one, other in ((first, last), (last, first))
    )
    low, high = hull(*rising(name))
    return f"min({low}, 1 - 2*{has_trough})", f"max({high}, 2*{has_peak} - 1)"


def guarded_quotient(guard: float) -> Bounds:
    reach = f"{GREATEST_MAGNITUDE}/min(max(max(b0, -b1), {guard}), 1)"
    return f"-{reach}", reach


def guarded_log(guard: float) -> Bounds:
    low, high = (f"log(max({magnitude}, {guard}))" for magnitude in (LEAST_MAGNITUDE, GREATEST_MAGNITUDE))
    return f"min({low}, 0)", f"max({high}, 0)"


QUOTIENT = provided(corners("{}/{}"), "less(0, max(b0, -b1))")
POWER = provided(corners("pow({}, {})"), "1 - less(a0, 0)")
TANGENT = provided(rising("tan"), f"less(a1 - a0, {_HALF_TURN})*less(0, cos(a0)*cos(a1))")
