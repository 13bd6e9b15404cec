"""Sentences that say what was proved of a model's code, and what was only sampled."""

from __future__ import annotations

import decimal
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from gpc.codegen.ir import constant_count
from gpc.codegen.names import is_formula
from gpc.firmware.code import Code
from gpc.firmware.deviation import Deviation
from gpc.firmware.domain import MOST_CHECKED, Domain
from gpc.runtime import interpreter

if TYPE_CHECKING:
    from gpc.model import Model
    from gpc.runtime.proof import Proof

_DIGITS = 3
ROWS_PER_CONSTANT = 8  # with fewer, a formula can meet the rows and stray between them


def finiteness(proof: Proof, domain: Domain) -> str:
    if proof.doubt is None:
        return "Interval analysis proves the formula finite over the valid ranges."
    where = domain.spelled(proof.doubt)
    doubt = (
        f"The formula is not finite at {where}"
        if proof.is_fault
        else f"Interval analysis cannot prove the formula finite near {where}"
    )
    if (domain.value_count or np.inf) <= MOST_CHECKED and all(
        np.isfinite(interpreter.evaluate(domain.model.program, rows)).all() for rows in domain.every_value()
    ):
        return f"{doubt}, but it is at every whole number of the range."
    return f"{doubt}."


def closeness(code: Code, deviation: Deviation) -> Iterator[str]:
    is_certain = deviation.is_every_value and code.form is None
    verb = (
        "differs from the formula by at most"
        if is_certain
        else "was seen to differ from the formula by up to"
    )
    yield f"This code {verb} {amount(deviation.worst, code)}, {coverage(code, deviation)}."
    if code.domain and code.domain.may_jump and not is_certain:
        yield "Where the formula jumps, rounding can put an input on the other side."


def on_the_data(code: Code) -> Iterator[str]:
    if is_formula(code.options.loss):
        yield f"It was fitted to minimise the mean of {code.options.loss}."
    if code.model.settings.get("is_widened"):
        yield "The valid ranges reach beyond the training rows, where no data vouch for the formula."
    if code.was_delivered:
        worst = rounded_up(code.model.scores["delivered_max_error"])
        yield f"Its own worst error on the training rows is {worst}."
    yield from sparseness(code.model)


def sparseness(model: Model) -> Iterator[str]:
    rows, constants = model.scores.get("rows", np.inf), constant_count(model.program)
    if model.settings.get("tolerance") and rows < ROWS_PER_CONSTANT * constants:
        yield f"With {constants} constants from {rows:.0f} rows, little vouches for it between the rows."


def coverage(code: Code, deviation: Deviation) -> str:
    count = code.domain and code.domain.value_count
    if not deviation.is_every_value:
        return f"on {deviation.points:,} sampled inputs"
    between = "" if code.form is None else ", and sampled between them"
    return f"checked at all {count:,} whole values of the input{between}"


def amount(error: float, code: Code) -> str:
    return f"{rounded_up(100 * error)}%" if code.options.is_relative else rounded_up(error)


def rounded_up(error: float) -> str:
    """So that "at most" stays true."""
    return f"{float(decimal.Context(_DIGITS, decimal.ROUND_UP).create_decimal(repr(error))):.{_DIGITS}g}"


def doubts(code: Code) -> Iterator[str]:
    """What a user who exports it should hear at once."""
    if code.proof and code.domain and not code.proof.is_proved:
        yield finiteness(code.proof, code.domain)
    yield from tolerance_doubt(code)


def tolerance_doubt(code: Code) -> Iterator[str]:
    tolerance, loss = code.options.tolerance, code.model.scores.get("loss", 0.0)
    if tolerance and code.deviation and loss + code.deviation.worst > tolerance:
        yield (
            f"The C {'misses' if max(loss, code.deviation.worst) > tolerance else 'may miss'} "
            f"the tolerance of {tolerance:g}: the formula's {code.options.measure} is {loss:.3g}, "
            f"and {code.options.dtype} adds up to {amount(code.deviation.worst, code)}."
        )


def guarantees(code: Code) -> str:
    if code.form is None:
        return "It is proved that no integer overflows, whatever the inputs."
    if code.routine is None:
        return ""
    return (
        "It needs no libm, and its result has no meaning outside the valid ranges. It gives the same bits "
        "on every IEEE 754 machine, if compiled with -ffp-contract=off and without -ffast-math."
    )
