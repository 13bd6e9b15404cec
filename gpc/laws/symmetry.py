"""Finding that a target is a product of powers times a function of fewer such products.

Then rescaling the inputs in some ways only rescales the target. A good approximation shows which.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gpc.codegen.floats import FLOAT64
from gpc.codegen.ir import Floats, Programs, concatenate
from gpc.codegen.parser import parse
from gpc.codegen.passes.templates import substitute, wrap
from gpc.data.arrays import TrainingData
from gpc.runtime.backend import Backend
from gpc.runtime.dataset import Columns

_STEP = 1e-5
_FLAT_ERRORS, _FLAT = (
    12.0,
    0.06,
)  # a slope below so many of the approximation's errors is none, up to this
_PIVOT, _NEAR_SIMPLE = 0.15, 0.1
_LARGEST_EXPONENT = 8


@dataclass(frozen=True)
class Reduction:
    """`y = product(x**outer) * g(product(x**group) for each group)`."""

    outer: tuple[float, ...]
    groups: tuple[tuple[float, ...], ...]

    def apply(self, X: Floats) -> tuple[Floats, Floats]:
        """The groups as columns, and the outer product."""
        with np.errstate(all="ignore"):
            products = (X[:, None, :] ** np.array([self.outer, *self.groups])).prod(axis=2)
        return products[:, 1:], products[:, 0]

    def undo(self, programs: Programs) -> Programs:
        """From formulas for `g` to formulas for `y`."""
        definitions, outer = self._programs
        return wrap(substitute(programs, definitions), outer, np.arange(len(self.outer)))

    @cached_property
    def _programs(self) -> tuple[Programs, Programs]:
        names = [f"x{column}" for column in range(len(self.outer))]
        groups = [parse(_times_powers("1", names, group).removeprefix("1*"), names) for group in self.groups]
        return concatenate(groups), parse(_times_powers("g", names, self.outer), ["g", *names])


def find_reduction(formula: Programs, rows: TrainingData, error: float, backend: Backend) -> Reduction | None:
    """`error` is the formula's, as a share of the target's magnitude."""
    slopes = _values_and_slopes(formula, rows.X, backend) * np.sqrt(
        1.0 if rows.weights is None else rows.weights[:, None]
    )
    if not np.isfinite(slopes).all() or not slopes[:, 0].any():
        return None
    slopes /= np.abs(slopes[:, 0]).max()
    _, strengths, directions = np.linalg.svd(slopes / np.linalg.norm(slopes[:, 0]), full_matrices=False)
    for rank in range(max(2, int((strengths > min(_FLAT_ERRORS * error, _FLAT)).sum())), len(strengths)):
        outer, *groups = _echelon(directions[:rank])
        exponents = np.array([outer, *(_in_whole_steps(group) for group in groups)])
        simple = np.round(2 * exponents) / 2 + 0.0
        if (
            np.abs(exponents - simple).max() < _NEAR_SIMPLE
            and np.abs(simple).max() <= _LARGEST_EXPONENT
            and simple[0, 0] == 1
        ):
            return Reduction(tuple(simple[0, 1:].tolist()), tuple(map(tuple, simple[1:, 1:].tolist())))
    return None


def _values_and_slopes(formula: Programs, X: Floats, backend: Backend) -> Floats:
    """For each row, the value and then its derivative by the logarithm of each input."""
    factors = 1 + _STEP * np.eye(X.shape[1] + 1)[:, 1:]
    rows = (factors[:, None, :] * X).reshape(-1, X.shape[1])
    values = backend.values(formula, Columns(rows, FLOAT64))[0, : len(rows)].reshape(len(factors), len(X))
    with np.errstate(all="ignore"):
        return np.column_stack([values[0], *((values[1:] - values[0]) / _STEP)])


def _echelon(rows: Floats) -> Floats:
    """The reduced row echelon form, which has the fewest inputs in each row."""
    rows, done = rows.copy(), 0
    for column in range(rows.shape[1]):
        if done < len(rows) and np.abs(rows[done:, column]).max() > _PIVOT * np.abs(rows[done:]).max():
            pivot = done + int(np.abs(rows[done:, column]).argmax())
            rows[[done, pivot]] = rows[[pivot, done]]
            unit = rows[done] / rows[done, column]
            rows -= np.outer(rows[:, column], unit)
            rows[done], done = unit, done + 1
    return rows


def _in_whole_steps(group: Floats) -> Floats:
    magnitudes = np.abs(group)
    return np.asarray(group * np.round(1 / magnitudes[magnitudes > _PIVOT].min(initial=1.0)))


def _times_powers(start: str, names: list[str], exponents: tuple[float, ...]) -> str:
    factors = []
    for name, exponent in zip(names, exponents, strict=True):
        base, power = (f"sqrt({name})", 2 * exponent) if exponent % 1 else (name, exponent)
        factors += [f"{'*' if power > 0 else '/'}{base}**{abs(power)}"] * (power != 0)
    return start + "".join(sorted(factors))
