"""From what the search found to formulas that can be delivered: in float64, in the user's units, simplified."""

from dataclasses import dataclass

import numpy as np

from gpc.codegen.ir import Floats, Indexes, Programs, section, with_own_code
from gpc.codegen.passes.sizes import formula_sizes
from gpc.codegen.simplify import simplify
from gpc.runtime import interpreter
from gpc.runtime.backend import Backend
from gpc.runtime.dataset import Dataset
from gpc.runtime.fitting import fit_constants
from gpc.search.budget import Clock
from gpc.search.front import undominated
from gpc.search.shortening import shorten_constants

_POLISH_ITERATIONS, _LEAST_GAIN = 40, 1e-7
_ALL_ROWS_ITERATIONS = 4
_PROBE_ROWS = 256
_OVERSIZED = 4
_SCORING_SHARE = 0.03  # of a time limit


@dataclass(frozen=True)
class Finisher:
    sample: Dataset  # the rows that the search saw
    everything: Dataset
    backend: Backend
    clock: Clock
    fits_constants: bool
    slack: float  # see `shorten_constants`

    def finish(self, drafts: Programs, max_size: int) -> list[Programs]:
        """Those of the drafts that are worth their size. Out of time, the largest are left as they are."""
        drafts = self._refitted(drafts, self.sample, _POLISH_ITERATIONS)
        worthy = _worthy(formula_sizes(drafts), self._losses(drafts), max_size)
        return [self._finished(section(drafts, index, index + 1)) for index in worthy.tolist()]

    def _finished(self, draft: Programs) -> Programs:
        if not self.clock.has_left(_SCORING_SHARE):
            return draft
        formula = self._refitted(self._simplified(draft), self.sample, _POLISH_ITERATIONS)
        if self.everything is not self.sample:
            formula = self._refitted(formula, self.everything, _ALL_ROWS_ITERATIONS)
        while True:  # a constant that became 0 or 1 can take others with it
            formula = shorten_constants(formula, self.sample, self.backend, self.slack)
            if (simpler := self._simplified(formula)) is formula:
                return formula
            formula = simpler

    def _simplified(self, formula: Programs) -> Programs:
        rows = self.sample.rows[:: max(1, self.sample.row_count // _PROBE_ROWS), : self.sample.input_count]
        return simplify(formula, interpreter.evaluate, rows)

    def _refitted(self, programs: Programs, data: Dataset, iterations: int) -> Programs:
        """Least squares, kept only where it also helps the loss that was asked for."""
        if not self.fits_constants:
            return programs
        fitted = fit_constants(programs, data, self.backend, iterations, _LEAST_GAIN).programs
        is_better = self.backend.losses(fitted, data) <= self.backend.losses(programs, data)
        result = with_own_code(programs)
        np.copyto(result.code, fitted.code, where=np.repeat(is_better, np.diff(programs.starts)))
        return result

    def _losses(self, programs: Programs) -> Floats:
        return self.backend.losses(programs, self.sample)


def _worthy(sizes: Indexes, losses: Floats, max_size: int) -> Indexes:
    """Simplifying often saves a few nodes, so the next few beyond the limit get their chance."""
    front = undominated(sizes, losses)
    return front[: np.searchsorted(sizes[front], max_size, side="right") + _OVERSIZED]
