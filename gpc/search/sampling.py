"""The rows that a search sees. Of a big table it is a sample, which grows by what it turns out to hide."""

from dataclasses import replace

import numpy as np

from gpc.codegen.ir import Floats, Indexes, Programs
from gpc.codegen.passes.templates import wrap
from gpc.data.arrays import TrainingData
from gpc.runtime.backend import Backend
from gpc.runtime.dataset import Dataset
from gpc.search.state import State, array_like, packed, require

_LEAST_ROWS, _MOST_ROWS = 2048, 8192
CONFIRMING_ROWS = 1 << 17
_ROWS_PER_SECOND = 512  # of a time limit
_MOST_GROWTHS, _WORST_ROWS, _OTHER_ROWS = 4, 64, 448
_HIDDEN_SHARE = 0.3  # of the whole loss, on rows that are worse than any of the sample
_ALIKE = 1.1  # the loss on all rows, over that on the sample
_WILD = 10  # a prediction this many widths outside the target's range comes from a pole


class Sample:
    """Without `everything`, it is all of the rows."""

    def __init__(
        self,
        data: TrainingData,
        generator: np.random.Generator,
        everything: Dataset | None = None,
        time_limit: float | None = None,
    ) -> None:
        self.whole = self.data = data
        self._everything, self._growths, self._checked = everything, 0, b""
        self._rows, self._shares = np.empty(0, np.int64), np.empty(0)
        self._generator = generator
        self._count = count = int(np.clip(_ROWS_PER_SECOND * (time_limit or np.inf), _LEAST_ROWS, _MOST_ROWS))
        if everything and len(data.y) > count:
            self._add(generator.choice(len(data.y), count, replace=False), 1.0)

    @property
    def is_whole(self) -> bool:
        return self.data is self.whole

    def grow_to_refute(self, formula: Programs, backend: Backend, loss: float, goal: float) -> bool:
        """Take in rows where the formula has a pole, or is far worse than on the sample, if there are any."""
        code, everything = formula.code.tobytes(), self._everything
        if not everything or self.is_whole or self._growths == _MOST_GROWTHS or code == self._checked:
            return False
        self._checked = code
        if everything.row_count > CONFIRMING_ROWS:  # a closer look takes long
            goal = max(goal, _ALIKE * loss)
        if everything.in_target_units(backend.losses(formula, everything))[0] <= goal:
            return False
        has_grown = self._add_wild_rows(formula, everything, backend) or self._add_hard_rows(
            formula, everything, backend
        )
        self._growths += has_grown
        return has_grown

    def enlarged(self) -> TrainingData:
        """With about `CONFIRMING_ROWS` ordinary rows, and those that it has grown by."""
        ordinary = self._generator.choice(len(self.whole.y), CONFIRMING_ROWS, replace=False)
        rows, shares = self._rows[self._count :], self._shares[self._count :]
        shares = np.where(shares < 1, np.minimum(shares * CONFIRMING_ROWS / self._count, 1), 1)
        return self._weighed(
            np.concatenate([ordinary, rows]), np.concatenate([np.ones(len(ordinary)), shares])
        )

    def state(self) -> State:
        return {
            "rows": packed(self._rows),
            "shares": packed(self._shares),
            "growths": self._growths,
            "count": self._count,
        }

    def restore(self, state: State) -> None:
        rows, shares = array_like(self._rows, state["rows"]), array_like(self._shares, state["shares"])
        require(len(rows) == len(shares) and ((shares > 0) & (shares < np.inf)).all(), "the sample")
        self._rows, self._shares, self._growths, self.data = (
            rows[:0],
            shares[:0],
            int(state["growths"]),
            self.whole,
        )
        self._count = max(int(state["count"]), 1)
        self._add(rows, shares)

    def _add_wild_rows(self, formula: Programs, everything: Dataset, backend: Backend) -> bool:
        low, high = self.whole.y.min(), self.whole.y.max()
        values = backend.values(formula, everything)[0, : everything.row_count]
        with np.errstate(all="ignore"):
            is_sound = (values >= low - _WILD * (high - low)) & (values <= high + _WILD * (high - low))
        is_sound[self._rows] = True
        self._add(wild := np.flatnonzero(~is_sound)[:_WORST_ROWS], 1.0)
        return len(wild) > 0

    def _add_hard_rows(self, formula: Programs, everything: Dataset, backend: Backend) -> bool:
        """No row of the sample stands for them, so they are weighed to stand for themselves."""
        reduction = everything.loss.reduction
        terms = backend.values(wrap(formula, reduction.terms, everything.extra_columns), everything)
        losses = np.fmin(terms[0, : everything.row_count], np.finfo(float).max / everything.row_count)
        hard = np.flatnonzero(losses > (worst := losses[self._rows].max()))
        is_sum = reduction.combine == "add"
        hidden = losses[hard].sum() / (losses.sum() or 1) if is_sum else 1 - worst / (losses.max() or 1)
        if not len(hard) or hidden < _HIDDEN_SHARE:
            return False
        worst_rows, others = np.split(hard[np.argsort(-losses[hard], kind="stable")], [_WORST_ROWS])
        one_row, stride = self._count / len(losses), -(-len(others) // _OTHER_ROWS) or 1
        self._add(worst_rows, one_row if is_sum else 1.0)
        self._add(others[::stride], one_row * stride if is_sum else 1.0)
        return True

    def _add(self, rows: Indexes, shares: Floats | float) -> None:
        if not len(rows):
            return
        self._rows = np.concatenate([self._rows, rows])
        self._shares = np.concatenate([self._shares, np.broadcast_to(shares, rows.shape)])
        self.data = self._weighed(self._rows, self._shares)

    def _weighed(self, rows: Indexes, shares: Floats) -> TrainingData:
        data = rows_of(self.whole, rows)
        if (shares == 1).all():
            return data
        return replace(data, weights=shares * (1 if data.weights is None else data.weights))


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
    return data if data.weights is None or data.weights.all() else rows_of(data, np.flatnonzero(data.weights))


def rows_of(data: TrainingData, rows: Indexes | slice) -> TrainingData:
    weights = None if data.weights is None else data.weights[rows]
    return replace(data, X=data.X[rows], y=data.y[rows], weights=weights)
