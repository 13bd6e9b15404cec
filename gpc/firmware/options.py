"""The choices that decide which code a model becomes. They are kept among its settings."""

from __future__ import annotations

import math
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any

from gpc.codegen.errors import InputError, check_choice
from gpc.codegen.names import is_formula
from gpc.runtime.chips.toolchain import CHIPS

FIXED = "fixed"
_LOOSER = 1.5  # times the error of a formula
DTYPES = ("float32", "float64", FIXED)


@dataclass(frozen=True)
class Options:
    dtype: str
    mcu: str | None
    libm: bool
    tolerance: float | None
    loss: str  # by which the tolerance is measured

    @classmethod
    def of(cls, settings: Mapping[str, Any], dtype: object = None) -> Options:
        """A model that was made for a chip does without libm unless it is told otherwise."""
        name = dtype_name(dtype or settings.get("dtype") or DTYPES[0])
        mcu, libm, tolerance = (settings.get(key) for key in ("mcu", "libm", "tolerance"))
        if mcu is not None:
            check_choice("mcu", mcu, CHIPS)
        if libm not in (None, True, False):
            raise InputError(f"libm must be True or False, not {libm!r}")
        if tolerance is not None and not (isinstance(tolerance, Real) and _is_positive(tolerance)):
            raise InputError(f"tolerance must be a positive number, not {tolerance!r}")
        tolerance = None if is_formula(settings.get("loss")) else tolerance  # see `check_loss_of_code`
        uses_libm = name != FIXED and (mcu is None if libm is None else bool(libm))
        return cls(
            name,
            mcu,
            uses_libm,
            None if tolerance is None else float(tolerance),
            str(settings.get("loss", "max")),
        )

    @property
    def is_relative(self) -> bool:
        return self.loss == "relative"

    @property
    def measure(self) -> str:
        others = "loss" if is_formula(self.loss) else f"{self.loss} loss"
        return {"max": "worst error", "mse": "RMSE"}.get(self.loss, others)

    @property
    def priced_chip(self) -> str:
        """Whose costs decide between approximations."""
        return self.mcu or ("cortex-m0plus" if self.dtype == FIXED else "cortex-m4f")


def _is_positive(number: Any) -> bool:
    """A whole number may be too large for a float."""
    return 0 < number < math.inf and int(number) <= sys.float_info.max


def check_loss_of_code(loss: object) -> None:
    """Only for those is it known how much of a tolerance an error of the code takes."""
    if is_formula(loss):
        raise InputError("a tolerance for the C needs a built-in loss, and not a formula")


def dtype_name(dtype: object) -> str:
    from gpc.codegen.floats import name_of_type

    name = name_of_type(dtype)
    check_choice("dtype", name, DTYPES)
    return str(name)


def own_tolerance(scores: Mapping[str, float], tolerance: float | None) -> float | None:
    """A cheap member of a chip's front misses the user's tolerance, and has code under a looser one."""
    error = formulas_error(scores)
    return _LOOSER * error if tolerance and tolerance <= error < math.inf else None


def formulas_error(scores: Mapping[str, float]) -> float:
    """The share of a tolerance that the formula itself takes."""
    return max(scores.get("loss", 0.0), scores.get("loss_between_rows", 0.0))
