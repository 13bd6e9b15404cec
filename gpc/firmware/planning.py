"""How much error a model's code may add, and when it is refused."""

from contextlib import suppress

import numpy as np

from gpc.codegen import limits
from gpc.codegen.errors import InputError
from gpc.codegen.ir import Floats
from gpc.codegen.names import is_formula
from gpc.codegen.routines.steps import OutOfReach
from gpc.firmware.attempts import Attempts, best_within
from gpc.firmware.code import Code
from gpc.firmware.domain import Domain
from gpc.firmware.options import FIXED, Options, formulas_error
from gpc.model import Model

_IF_SAMPLED, _IF_EVERY_VALUE = 0.92, 0.99  # of the room; other inputs may do worse than the sampled ones
# Fixed point without a tolerance, as shares of the result's range: the error aimed at, and those put up with.
_DEFAULT_SHARES = (2.0**-16, 2.0**-13, 2.0**-10, 2.0**-7)
_OF_MODELS_ERROR = 1 / 32


def plan(model: Model, dtype: object = None, has_headroom: bool = True) -> Code:
    options = Options.of(model.settings, dtype)
    if options.libm and not model.has_finite_ranges:
        return Code(model, options, None)
    if not options.libm:
        limits.ROUTINE_INSTRUCTIONS.check(len(model.program.code))
    attempts = Attempts(Domain(model, options.dtype == FIXED, has_headroom), options)
    if options.libm:
        return attempts.with_libm()
    try:
        return _in_fixed_point(attempts) if options.dtype == FIXED else _in_floats(attempts)
    except OutOfReach as error:
        what = "fixed point" if options.dtype == FIXED else f"{options.dtype} without libm"
        raise InputError(f"cannot compute the model in {what}: {error}") from None


def models_error(model: Model) -> float:
    """In the target's units, which a user's own loss need not have."""
    return (
        model.scores.get("mae", 0.0)
        if is_formula(model.settings.get("loss"))
        else formulas_error(model.scores)
    )


def room_for(attempts: Attempts) -> float:
    """What the tolerance leaves for the code. The formula may do worse between its rows than on them."""
    tolerance, error = attempts.options.tolerance or 0.0, models_error(attempts.model)
    return _margin(attempts) * max(tolerance - 2 * error, (tolerance - error) / 2)


def _margin(attempts: Attempts) -> float:
    return _IF_EVERY_VALUE if attempts.points.is_every_value else _IF_SAMPLED


def _in_floats(attempts: Attempts) -> Code:
    """Without room it is as close as the format allows. It is refused only if the format is to blame."""
    codes, room = [attempts.lowered(0.0)], room_for(attempts)
    if room > 0:
        with suppress(OutOfReach):
            codes.append(attempts.within(room))
    code, tolerance = best_within(codes, room), attempts.options.tolerance or 0.0
    limit = tolerance - models_error(attempts.model)
    return _checked(code, limit, f"the tolerance of {tolerance:g} leaves") if limit > 0 else code


def _in_fixed_point(attempts: Attempts) -> Code:
    """Inputs give up their headroom only if the tolerance needs their last bits."""
    tolerance, error = attempts.options.tolerance, models_error(attempts.model)
    if tolerance is None:
        return _as_close_as_is_sensible(attempts)
    if error >= tolerance:
        raise OutOfReach(
            f"the formula's own error, {error:.4g}, is beyond the tolerance of {tolerance:g}; "
            "find a closer one, or give a larger --tolerance"
        )
    limit, finest = (
        _margin(attempts) * (tolerance - error),
        Domain(attempts.model, is_fixed=True, has_headroom=False),
    )
    code = attempts.within(room_for(attempts))
    if code.worst_deviation > limit and finest.shifts != attempts.domain.shifts:
        code = Attempts(finest, attempts.options).within(room_for(attempts))
    return _checked(code, limit, f"the tolerance of {tolerance:g} leaves")


def _as_close_as_is_sensible(attempts: Attempts) -> Code:
    expected, least = (
        attempts.expected[np.isfinite(attempts.expected)],
        _OF_MODELS_ERROR * models_error(attempts.model),
    )
    span = 1.0 if attempts.options.is_relative else _span(expected)
    *aims, limit = (max(share * span, least) for share in _DEFAULT_SHARES)
    for room in aims:
        with suppress(OutOfReach):
            if (code := attempts.within(room)).worst_deviation <= limit:
                return code
    return _checked(attempts.within(limit), limit, "without a --tolerance the limit is")


def _span(values: Floats) -> float:
    return float(np.ptp(values) or np.abs(values).max() or 1) if len(values) else 1.0


def _checked(code: Code, limit: float, reason: str) -> Code:
    assert code.deviation
    assert code.domain
    if code.deviation.worst > limit:
        where = code.domain.spelled(code.deviation.at)
        raise OutOfReach(f"it is off by {code.deviation.worst:.3g} at {where}, and {reason} {limit:.3g}")
    return code
