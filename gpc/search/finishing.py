"""From what the search found to formulas that can be delivered: refitted, simplified and shortened."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from gpc.codegen.emit.formula import printed_size
from gpc.codegen.ir import Floats, Indexes, Programs, concatenate, program_count, section, with_own_code
from gpc.codegen.passes.sizes import formula_sizes
from gpc.codegen.simplify import simplify
from gpc.runtime import interpreter
from gpc.runtime.backend import Backend
from gpc.runtime.dataset import Dataset
from gpc.runtime.fitting import fit_constants
from gpc.runtime.reweighting import fit_to_loss
from gpc.search.budget import Clock
from gpc.search.front import Criteria, undominated
from gpc.search.shortening import shorten_constants

_POLISH_ITERATIONS, _LEAST_GAIN = 40, 1e-7
_ALL_ROWS_ITERATIONS = 4
_PROBE_ROWS = 256
_OVERSIZED = 4
_LIKELIEST = 2
_BRIEF_ROUNDS = 4


@dataclass(frozen=True)
class Finisher:
    sample: Dataset  # the rows that the search saw
    everything: Dataset
    backend: Backend
    clock: Clock
    fits_constants: bool
    slack: float  # see `shorten_constants`

    def finish(self, drafts: Programs, criteria: Criteria) -> Iterator[Programs]:
        """The drafts that are worth their size: the smallest, the likeliest, and more while time lasts."""
        drafts = self._refitted(drafts, self.sample, _POLISH_ITERATIONS)
        if self._reweights:  # least squares is then a poor guide to what a draft can reach
            drafts = concatenate(
                [
                    self._fitted_to_loss(section(drafts, index, index + 1), _BRIEF_ROUNDS)
                    for index in range(program_count(drafts))
                ]
            )
        losses = self.sample.in_target_units(self.backend.losses(drafts, self.sample))
        smallest, *others = _worthy(formula_sizes(drafts), losses, criteria.max_size).tolist()
        each = {index: section(drafts, index, index + 1) for index in (smallest, *others)}
        others.sort(key=lambda index: criteria.rank(each[index], losses.item(index), losses.item(smallest)))
        yield self._finished(each[smallest])
        for index in others[:_LIKELIEST] + [index for index in each if index in others[_LIKELIEST:]]:
            yield self._finished(each[index])
            if self.clock.has_run_out:
                return

    def _finished(self, draft: Programs) -> Programs:
        formula = self._refitted(self.simplified(draft), self.sample, _POLISH_ITERATIONS)
        if self.everything is not self.sample:
            formula = self._refitted(formula, self.everything, _ALL_ROWS_ITERATIONS)
        if self._reweights:
            formula = self._fitted_to_loss(formula, _POLISH_ITERATIONS)
        while True:  # a constant that became 0 or 1 can take others with it
            formula = shorten_constants(formula, self.sample, self.backend, self.slack)
            simpler = self.simplified(formula)
            if printed_size(simpler) == printed_size(formula):
                return min(simpler, formula, key=_digit_count)
            formula = simpler

    @property
    def _reweights(self) -> bool:
        return self.fits_constants and self.sample.loss.power == 1

    def _fitted_to_loss(self, formula: Programs, rounds: int) -> Programs:
        if self.clock.has_run_out:
            return formula
        fitted = fit_to_loss(formula, self.sample, self.backend, rounds)
        return min(formula, fitted, key=lambda each: self.backend.losses(each, self.everything)[0])

    def simplified(self, formula: Programs) -> Programs:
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


def _worthy(sizes: Indexes, losses: Floats, max_size: int) -> Indexes:
    """Simplifying often saves a few nodes, so the next few beyond the limit get their chance."""
    front = undominated(sizes, losses)
    return front[: np.searchsorted(sizes[front], max_size, side="right") + _OVERSIZED]


def _digit_count(formula: Programs) -> int:
    return sum(len(repr(abs(constant))) for constant in formula.code["constant"].tolist() if constant)
