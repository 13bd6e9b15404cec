"""What a user can set about a search. The estimator and `gpc fit` both take their options from here."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral, Real

from gpc.codegen.errors import InputError, check_choice
from gpc.runtime.choice import BACKENDS

REPRESENTATIONS = ("tree", "mep")
LARGEST_MAX_SIZE = 500


@dataclass(frozen=True)
class Settings:
    representation: str = "tree"
    operators: Sequence[str] | None = None  # None: those that the operator table marks as default
    loss: str = "mse"
    max_size: int = 50  # nodes of the printed formula
    tolerance: float | None = None  # stop once the loss is within this, and deliver the smallest such model
    max_evaluations: int | None = None  # None: about ten seconds' worth, unless there is a time limit
    time_limit: float | None = None  # seconds
    fit_iterations: int = 8  # Levenberg-Marquardt steps for a promising formula; 0 turns fitting off
    backend: str = "auto"
    n_jobs: int | None = None  # None or -1: every core
    random_state: int | None = None

    def check(self) -> None:
        from gpc.runtime.losses import LOSSES  # these load NumPy, which `gpc --help` does without
        from gpc.runtime.workers import thread_count

        check_choice("representation", self.representation, REPRESENTATIONS)
        check_choice("loss", self.loss, LOSSES)
        check_choice("backend", self.backend, BACKENDS)
        self.operator_names()
        thread_count(self.n_jobs)
        _check_whole("max_size", self.max_size, 1, LARGEST_MAX_SIZE)
        _check_whole("fit_iterations", self.fit_iterations, 0)
        if self.max_evaluations is not None:
            _check_whole("max_evaluations", self.max_evaluations, 1)
        if self.random_state is not None:
            _check_whole("the seed", self.random_state, 0)
        for name, value in (("tolerance", self.tolerance), ("time_limit", self.time_limit)):
            if value is not None and not (isinstance(value, Real) and 0 < value < math.inf):
                raise InputError(f"{name} must be a positive number, not {value!r}")

    def operator_names(self) -> list[str]:
        """In the table's order, so that the order in which they were given does not matter."""
        from gpc.codegen.operators import BY_NAME

        if self.operators is None:
            return [name for name, operator in BY_NAME.items() if operator.default]
        signs = {op.symbol.sign.strip(): name for name, op in BY_NAME.items() if op.symbol and op.arity == 2}
        given = self.operators.split(",") if isinstance(self.operators, str) else self.operators
        names = [signs.get(text, text) for text in (str(name).strip() for name in given)]
        if not names:
            raise InputError("the search needs at least one operator")
        for name in names:
            check_choice("operator", name, BY_NAME)
        return [name for name in BY_NAME if name in names]


def _check_whole(name: str, value: object, least: int, most: float = math.inf) -> None:
    if isinstance(value, bool) or not isinstance(value, Integral) or not least <= int(value) <= most:
        limits = f"of at least {least}" if most == math.inf else f"from {least} to {most}"
        raise InputError(f"{name} must be a whole number {limits}, not {value!r}")
