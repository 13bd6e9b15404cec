"""The inputs that a search sees. Of a wide table a few, and more as the errors point to them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gpc.codegen.ir import Floats, Indexes, Programs, used_columns
from gpc.search.hunt import MOST_INPUTS
from gpc.search.linear_drafts import forward_selection
from gpc.search.sampling import rows_of
from gpc.search.state import require
from gpc.search.task import Task

_WIDE = 100  # inputs
_MOST_ADDED, _MOST_COLUMNS = 12, 96
_ROWS, _NUMBERS_AT_ONCE = 4096, 1 << 20
_BINS = (2, 5, 20)  # for a slope, a bend and a wave
_BY_CHANCE = 0.05  # the most idle inputs that are expected to pass


class Focus:
    def __init__(self, task: Task) -> None:
        self._places = slice(0, len(task.sample.y), -(-len(task.sample.y) // _ROWS))
        self._rows = rows_of(task.sample, self._places)
        self._all, self.units, self._checked = task.units, task.units, b""
        if len(self._all.columns) > _WIDE:
            self.units = self._all.only(self._first_columns(task))

    def grow_to_explain(self, formula: Programs, task: Task) -> bool:
        """Take in the inputs that the formula's errors depend on, if there are any."""
        code = formula.code.tobytes()
        if self.units is self._all or len(self.units.columns) >= _MOST_COLUMNS or code == self._checked:
            return False
        self._checked, values = code, task.backend.values(formula, task.data)[0, self._places]
        predictions = (1 + np.tanh(values / 2)) / 2 if task.loss.deviance else values
        if (
            not np.isfinite(errors := self._rows.y - predictions).all()
            or np.abs(errors).max() <= task.precision
        ):
            return False
        columns, telling = self._ranked(np.setdiff1d(self._all.columns, self.units.columns), errors)
        self.restore([*self.units.columns, *columns[: min(telling, _MOST_ADDED)]])
        return telling > 0

    def restore(self, columns: Sequence[int]) -> None:
        if self.units is not self._all:
            self.units = self._all.only(np.array(columns, np.int64))
            require(len(self.units.columns), "the choice of inputs")

    def _first_columns(self, task: Task) -> Indexes:
        """Among inputs that resemble each other, only forward selection finds a few that differ."""
        columns, telling = self._ranked(self._all.columns, self._rows.y)
        wanted = [*used_columns(task.starts), *columns[: np.clip(telling, MOST_INPUTS // 2, MOST_INPUTS)]]
        rows = replace(self._all.for_search(self._rows), y=self._rows.y)
        steps = forward_selection(rows, MOST_INPUTS if telling > MOST_INPUTS else MOST_INPUTS // 2)
        return np.array([*wanted, *self._all.columns[steps]])

    def _ranked(self, columns: Indexes, target: Floats) -> tuple[Indexes, int]:
        """The most telling first, and how many tell more than chance would."""
        parts = np.array_split(columns, -(-len(columns) * len(target) // _NUMBERS_AT_ONCE) or 1)
        scores = np.concatenate([_dependence(self._rows.X[:, part], target) for part in parts])
        bar = np.sqrt(2 * np.log(len(self._all.columns) * len(_BINS) / _BY_CHANCE))
        return columns[np.argsort(-scores, kind="stable")], int((scores > bar).sum())


def _dependence(X: Floats, target: Floats) -> Floats:
    """In standard deviations: how far the target's level or spread differs between bins of each column.

    The spread shows a factor whose mean is zero. Ranks keep outliers from deciding.
    """
    orders, scores = np.argsort(X.T, axis=1), np.full(X.shape[1], -np.inf)
    for line in map(_standard_ranks, (target, np.abs(target - np.median(target)))):
        for bins in (each for each in _BINS if each <= len(target)):
            starts = np.arange(bins) * len(target) // bins
            squares = np.add.reduceat(line[orders], starts, axis=1) ** 2 @ (
                1 / np.diff(starts, append=len(target))
            )
            variance = 2 / (9 * (bins - 1))  # of the cube root, which is nearly normal
            scores = np.maximum(scores, (np.cbrt(squares / (bins - 1)) - 1 + variance) / np.sqrt(variance))
    return scores


def _standard_ranks(values: Floats) -> Floats:
    ordered = np.sort(values)
    ranks = np.searchsorted(ordered, values) + np.searchsorted(ordered, values, "right")
    return np.asarray((ranks - ranks.mean()) / (ranks.std() or 1))
