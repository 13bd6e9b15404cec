"""Losses and other sums over the rows, as IR templates that every back end fuses with a program."""

import functools
from dataclasses import dataclass

from gpc.codegen.ir import Programs
from gpc.codegen.parser import parse

# The columns that a dataset keeps after its inputs; `Dataset` says what they hold.
EXTRA_COLUMNS = ("target", "factor", "root", "weight", "centred")
WEIGHT_COLUMNS = ("factor", "root", "weight")  # usually the same in every row
TEMPLATE_INPUTS = ("p", *EXTRA_COLUMNS)  # `p` is the program's output


@dataclass(frozen=True, eq=False)
class Reduction:
    """Each output of `terms` is computed on every row, and `combine` folds the rows, starting from zero."""

    terms: Programs
    combine: str = "add"


@dataclass(frozen=True)
class Loss:
    reduction: Reduction
    power: int = 1  # the loss is in the target's units to this power
    is_relative: bool = False
    is_summed: bool = False  # over the rows, where other losses are means


def _template(*formulas: str) -> Programs:
    return parse(formulas, TEMPLATE_INPUTS)


_ABSOLUTE = _template("abs((p - target)*factor)")
LOSSES = {
    "mse": Loss(Reduction(_template("((p - target)*factor)**2")), power=2),
    "mae": Loss(Reduction(_ABSOLUTE)),
    "max": Loss(Reduction(_ABSOLUTE, combine="max")),
    "relative": Loss(Reduction(_ABSOLUTE), is_relative=True),
}

SUMMED_ERROR = Loss(Reduction(_ABSOLUTE), is_summed=True)

# MEP also counts the rows on which a gene is too near zero to divide by.
NEARLY_ZERO, NEAR_ZEROS_TERM = 1e-6, 1
SUMMED_ERROR_AND_ZEROS = Loss(
    Reduction(_template("abs((p - target)*factor)", f"less(abs(p), {NEARLY_ZERO})")), is_summed=True
)


@functools.cache
def selection_range(reach: float, precision: float, is_relative: bool) -> Loss:
    """What GEP's fitness falls short of `reach` for each row. Relative errors are in percent."""
    error = f"abs((p - target)*factor{'*100' if is_relative else ''})"
    fault = "p*0"  # `min` would hide an overflow
    terms = _template(f"min({error}, {reach!r})*less({precision!r}, {error}) + {fault}")
    return Loss(Reduction(terms), is_relative=is_relative, is_summed=True)


# What the best line through (output, target) needs: the mean, the mean square and the covariance.
MOMENTS = Reduction(_template("p*weight", "p*weight*p", "p*weight*centred"))
RESIDUAL = _template("(p - target)*root")
