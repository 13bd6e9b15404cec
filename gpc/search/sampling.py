"""The rows that a search sees. Of a big table it is a sample, which grows if it hides a pole."""

from dataclasses import replace

import numpy as np

from gpc.codegen.ir import Indexes, Programs
from gpc.data.arrays import TrainingData
from gpc.runtime.backend import Backend
from gpc.runtime.dataset import Dataset

_LEAST_ROWS, _MOST_ROWS = 2048, 8192
_ROWS_PER_SECOND = 512  # of a time limit
_MOST_ADDED = 64
_WILD = 10  # a prediction this many widths outside the target's range comes from a pole


class Sample:
    def __init__(self, data: TrainingData, generator: np.random.Generator, time_limit: float | None) -> None:
        self.whole = self.data = data
        self._rows = np.arange(len(data.y))
        count = int(np.clip(_ROWS_PER_SECOND * (time_limit or np.inf), _LEAST_ROWS, _MOST_ROWS))
        if len(data.y) > count:
            self._take(generator.choice(len(data.y), count, replace=False))

    @property
    def is_whole(self) -> bool:
        return self.data is self.whole

    def add_rows_that_break(self, formula: Programs, everything: Dataset, backend: Backend) -> bool:
        """Returns whether there were any."""
        low, high = self.whole.y.min(), self.whole.y.max()
        values = backend.values(formula, everything)[0, : everything.row_count]
        with np.errstate(all="ignore"):
            is_sound = (values >= low - _WILD * (high - low)) & (values <= high + _WILD * (high - low))
        is_sound[self._rows] = True
        broken = np.flatnonzero(~is_sound)[:_MOST_ADDED]
        if len(broken):
            self._take(np.concatenate([self._rows, broken]))
        return len(broken) > 0

    def _take(self, rows: Indexes) -> None:
        self._rows, self.data = rows, rows_of(self.whole, rows)


def stratified_rows(data: TrainingData, count: int, generator: np.random.Generator) -> TrainingData:
    """At most so many, of a table with labels. The commonest classes give way, so that rare ones stay."""
    if len(data.y) <= count:
        return data
    groups = sorted((np.flatnonzero(data.y == place) for place in np.unique(data.y)), key=len)
    rows: list[int] = []
    for turn, group in enumerate(groups):
        share = (count - len(rows)) // (len(groups) - turn)
        rows += generator.choice(group, min(share, len(group)), replace=False).tolist()
    return rows_of(data, np.sort(rows))


def effective_rows(data: TrainingData) -> float:
    """As many as would tell as much, if all weighed alike."""
    if data.weights is None:
        return len(data.y)
    shares = data.weights / data.weights.max()
    return float(shares.sum() ** 2 / np.square(shares).sum())


def weighted_rows(data: TrainingData) -> TrainingData:
    return data if data.weights is None else rows_of(data, np.flatnonzero(data.weights))


def rows_of(data: TrainingData, rows: Indexes) -> TrainingData:
    weights = None if data.weights is None else data.weights[rows]
    return replace(data, X=data.X[rows], y=data.y[rows], weights=weights)
