"""Tasks whose answer gives the user's: a law may be plainer in groups of inputs, or as 1/y or log(y)."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from gpc.codegen.ir import Floats, Programs, allocate
from gpc.codegen.parser import parse
from gpc.codegen.passes.templates import wrap
from gpc.data.arrays import TrainingData
from gpc.laws.symmetry import Reduction
from gpc.runtime import interpreter
from gpc.runtime.losses import LOSSES
from gpc.search.state import State, require
from gpc.search.task import Task
from gpc.search.units import Units

_CLEAR_OF_NOISE = 5  # errors; nearer to zero, a transformed target is mostly noise
_MODERATE_OFFSET = 6  # times the width of a range
_LEAST_KEPT = 0.6  # of the rows


class Transform(NamedTuple):
    """Of a positive target, as formulas."""

    forwards: str
    backwards: str
    slope: str
    needs: str  # an operator


SAME = Transform("y", "y", "y/y", "mul")
TRANSFORMS = (
    Transform("1/y", "1/y", "1/y**2", "div"),
    Transform("y**2", "sqrt(y)", "y", "sqrt"),
    Transform("1/y**2", "1/sqrt(y)", "1/y**3", "sqrt"),
    Transform("log(y)", "exp(y)", "1/y", "exp"),
)


@dataclass(frozen=True)
class View:
    reduction: Reduction | None
    transform: Transform
    is_centred: bool = False  # inputs are measured from their lower end, even where their offset is moderate

    def state(self) -> State:
        exponents = self.reduction and [self.reduction.outer, *self.reduction.groups]
        return {"exponents": exponents, "transform": self.transform.forwards, "is_centred": self.is_centred}

    @classmethod
    def restored(cls, state: State, input_count: int) -> View:
        lines = [tuple(map(float, line)) for line in state["exponents"] or ()]
        require(all(len(line) == input_count and np.isfinite(line).all() for line in lines), "a view")
        transform = {each.forwards: each for each in (SAME, *TRANSFORMS)}[state["transform"]]
        return cls(
            Reduction(lines[0], tuple(lines[1:])) if lines else None, transform, bool(state["is_centred"])
        )

    def task(self, task: Task, rows: TrainingData, evened_weights: Floats, error: float) -> Task | None:
        """None if the rows do not allow it. `error` is in the target's units."""
        X, outer = self.reduction.apply(rows.X) if self.reduction else (rows.X, np.ones(len(rows.y)))
        with np.errstate(all="ignore"):
            y, scale, is_kept = rows.y / outer, 1.0, outer != 0
            if self.transform != SAME:
                scale = float(np.median(y))
                y, is_kept = y / scale, (y / scale > 0) & (np.abs(rows.y) > _CLEAR_OF_NOISE * error)
            slopes = 1.0 if self.transform == SAME else _computed(self.transform.slope, y)
            target, roots = _computed(self.transform.forwards, y), np.abs(outer / slopes)
            weights = evened_weights * (roots / np.median(roots[is_kept] if is_kept.any() else 1.0)) ** 2
        is_kept &= np.isfinite(X).all(axis=1) & np.isfinite(target) & (weights > 0) & np.isfinite(weights)
        if is_kept.mean() < _LEAST_KEPT or self.transform.needs not in task.settings.operator_names():
            return None
        data = TrainingData(
            X[is_kept], target[is_kept], weights[is_kept], tuple(map(str, range(X.shape[1]))), None
        )
        loss, settings = LOSSES["mse"], replace(task.settings, tolerance=None)
        units = Units.of(data, loss, _MODERATE_OFFSET) if self.is_centred else Units.of(data, loss)
        if self.is_centred and np.count_nonzero(units.centres) == np.count_nonzero(task.units.centres):
            return None
        if len(units.columns) == 0 or np.ptp(data.y) == 0:
            return None
        return Task(
            data,
            units,
            settings,
            loss,
            allocate(0, 0, 0),
            lambda formulas: self._undo(formulas, scale),
        )

    def _undo(self, formulas: Programs, scale: float) -> Programs:
        if self.transform != SAME:
            formulas = wrap(formulas, parse(f"{scale!r}*({self.transform.backwards})", ["y"]))
        return self.reduction.undo(formulas) if self.reduction else formulas


def _computed(formula: str, y: Floats) -> Floats:
    return np.asarray(interpreter.evaluate(parse(formula, ["y"]), y[:, None])[0])
