"""Losses and other sums over the rows, as IR templates that every back end fuses with a program."""

import functools
import math
from dataclasses import dataclass, replace

import numpy as np

from gpc.codegen.errors import check_choice
from gpc.codegen.ir import Floats, Programs
from gpc.codegen.names import is_formula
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


@dataclass(frozen=True, eq=False)
class Objective:
    """Constants are fitted to the sum of the squares of `residual`."""

    residual: Programs
    stride: float = 1.0  # the share of a Gauss-Newton step that does not overshoot


@dataclass(frozen=True)
class Loss:
    reduction: Reduction
    objective: Objective | None = None  # nearer to this loss than least squares is
    power: int = 1  # the loss is in the target's units to this power
    is_relative: bool = False
    is_summed: bool = False  # over the rows, where other losses are means
    threshold: float = 0.0  # Huber's, in the target's units
    # A user's formula or a likelihood has its own units: its size for a constant, and its power of the error
    typical: float = 0.0
    order: float = 1.0
    deviance: Objective | None = None  # for a formula of log-odds, this takes the place of least squares

    @property
    def squares(self) -> Objective:
        """Its sum of squares is the fraction that a formula leaves unexplained."""
        return self.deviance or SQUARES

    def in_units_of(self, scale: float) -> Loss:
        """For a target that is divided by the scale."""
        return replace(self, threshold=self.threshold / scale)


def _template(*formulas: str) -> Programs:
    return parse(formulas, TEMPLATE_INPUTS)


_ABSOLUTE = _template("abs((p - target)*factor)")
_ERROR = "((p - target)*factor)"
_CLIPPED = f"min(abs{_ERROR}, 1)"
_KNEE = f"(1/max(abs{_ERROR}, 1))"


def _objective(formula: str, stride: float = 1.0) -> Objective:
    return Objective(_template(formula), stride)


SQUARES = _objective("(p - target)*root")
ERRORS = _objective(_ERROR)
_ROOTS = _objective(f"{_ERROR}/sqrt(abs{_ERROR} + 1e-30)", stride=0.5)
LOSSES = {
    "mse": Loss(Reduction(_template(f"{_ERROR}**2")), power=2),
    "mae": Loss(Reduction(_ABSOLUTE), _ROOTS),
    "huber": Loss(
        Reduction(_template(f"weight*{_CLIPPED}*(2*abs{_ERROR} - {_CLIPPED})")),
        _objective(f"{_ERROR}*sqrt(weight*{_KNEE}*(2 - {_KNEE}))", stride=0.6),
        power=2,
        threshold=1.0,
    ),
    "max": Loss(Reduction(_ABSOLUTE, combine="max"), _objective(f"{_ERROR}**3")),
    "relative": Loss(Reduction(_ABSOLUTE), _ROOTS, is_relative=True),
}

_HUBER_SHARE = 0.1  # of the target's spread
_LEAST_CHANCE = 1e-9


def loss_for(name: str, y: Floats, huber_delta: float | None = None) -> Loss:
    """`name` may also be a formula."""
    if is_formula(name):
        from gpc.runtime.formula_loss import formula_loss

        return formula_loss(name, y)
    check_choice("loss", name, LOSSES)
    if not LOSSES[name].threshold:
        return LOSSES[name]
    distances = np.abs(y - np.median(y))
    spread = np.median(distances) or distances.mean() or 1.0
    return replace(LOSSES[name], threshold=float(huber_delta or _HUBER_SHARE * spread))


# Written with `abs`, so that nothing overflows and the slope at 0 is right.
_CROSS_ENTROPY = "(0.5*abs(p) + (0.5 - target)*p + log(1 + exp(-abs(p))))*factor"
_LOGISTIC = Loss(
    Reduction(_template(_CROSS_ENTROPY)),
    deviance=_objective(f"sqrt(max({_CROSS_ENTROPY}, 0) + 1e-20)", stride=0.85),
)


def logistic_loss(chances: Floats) -> Loss:
    """In nats, of a formula for the log-odds. The target is a probability."""
    mean = float(np.clip(chances.mean(), _LEAST_CHANCE, 1 - _LEAST_CHANCE))
    return replace(_LOGISTIC, typical=-mean * math.log(mean) - (1 - mean) * math.log1p(-mean))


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
