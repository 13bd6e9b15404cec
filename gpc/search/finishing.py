"""From what the search found to formulas that can be delivered: refitted, simplified and shortened."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from gpc.codegen.emit.formula import printed_size
from gpc.codegen.ir import Flags, Floats, Indexes, Programs, constant_positions, section, with_own_code
from gpc.codegen.passes.dead_code import select
from gpc.codegen.passes.sizes import formula_sizes
from gpc.codegen.simplify import simplify
from gpc.knobs import K
from gpc.runtime import interpreter
from gpc.runtime.backend import Backend
from gpc.runtime.dataset import Dataset
from gpc.runtime.fitting import Effort, fit_constants
from gpc.runtime.losses import SQUARES
from gpc.runtime.reweighting import fit_to_loss
from gpc.search.breeding import UNSAFE
from gpc.search.budget import Clock
from gpc.search.front import Contender, Criteria, undominated
from gpc.search.shortening import shorten_constants
from gpc.search.snapping import Snapped, Snapper

_BRIEF, _POLISH, _ON_ALL_ROWS = Effort(6, 1e-4), Effort(40, 1e-7), Effort(4, 1e-7)
_REWEIGHTING_ROUNDS = 40
_PROBE_ROWS = 256
_REFIT_GAIN = K("rgain", 1.25)
_MOST_SHRINKING = 2  # of an exact formula, when it is simplified
_CLOSE = 1000  # times the precision
SPARE_NODES, _OVERSIZED = (
    12,
    4,
)  # simplifying often saves a few nodes, so some beyond the limit get their chance
_LIKELIEST = K("likeliest", 6)


@dataclass(frozen=True)
class Finisher:
    sample: Dataset  # the rows that the search saw
    everything: Dataset
    backend: Backend
    clock: Clock
    fits_constants: bool
    slack: float  # see `shorten_constants`
    precision: float  # see `Snapper`

    def finish(self, drafts: Programs, criteria: Criteria) -> Iterator[Programs]:
        """The drafts that are worth their size: the smallest, the likeliest, and more while time lasts."""
        rules = criteria.rules
        drafts = self._refitted(self._shortlist(drafts, criteria), self.sample, _BRIEF)
        losses = self.sample.in_target_units(self.backend.losses(drafts, self.sample))
        risks, sizes = np.where(rules.are_safe(drafts), 1.0, UNSAFE), formula_sizes(drafts)
        floored = np.maximum(losses, criteria.resolution)
        smallest, *others = _worthy(sizes, sizes + rules.surcharges(drafts), floored, risks, rules.max_size)
        each = {
            index: Contender(section(drafts, index, index + 1), losses[index], risks[index])
            for index in (smallest, *others)
        }
        likeliest = sorted(
            others,
            key=lambda index: (
                sizes[index] > rules.max_size + _OVERSIZED and losses[index] > criteria.resolution,
                criteria.rank(each[index], losses[smallest]),
            ),
        )[:_LIKELIEST]
        yield self._finished(each[smallest].formula)
        has_one = False
        for index in dict.fromkeys([*likeliest, *others]):
            yield (formula := self._finished(each[index].formula))
            has_one |= criteria.admits(formula)
            if has_one and self.clock.has_run_out:
                return

    def _shortlist(self, drafts: Programs, criteria: Criteria) -> Programs:
        """Those that a refit might bring to the front."""
        sizes, rules = formula_sizes(drafts), criteria.rules
        drafts = select(
            drafts,
            np.flatnonzero(
                (sizes <= _MOST_SHRINKING * rules.max_size + SPARE_NODES) & rules.nest_well(drafts)
            ),
        )
        losses, sizes = (
            self.sample.in_target_units(self.backend.losses(drafts, self.sample)),
            formula_sizes(drafts),
        )
        is_exact = losses < _CLOSE * self.precision
        losses[(sizes > rules.max_size + SPARE_NODES) & ~is_exact] = np.inf
        order = np.lexsort((losses, sizes + rules.surcharges(drafts)))
        is_near = losses[order] <= _REFIT_GAIN * np.minimum.accumulate(losses[order])
        return select(drafts, order[is_exact[order] | (is_near & (losses[order] < np.inf))])

    def simplified(self, formula: Programs) -> Programs:
        rows = self.sample.rows[:: max(1, self.sample.row_count // _PROBE_ROWS), : self.sample.input_count]
        return simplify(formula, interpreter.evaluate, rows)

    def _finished(self, draft: Programs) -> Programs:
        if (
            self._snaps
            and self.sample.in_target_units(self.backend.losses(draft, self.sample))[0]
            < _CLOSE * self.precision
        ):
            draft = self._snapped(draft).program  # while it still has a constant in every place
        formula, size = self.simplified(draft), np.inf
        while printed_size(formula) < size:  # a constant that became 0 or 1 can take others with it
            size, cleaned = printed_size(formula), self._cleaned(formula)
            simpler = self.simplified(cleaned) if _has_trivial_constants(cleaned) else cleaned
            formula = (
                simpler
                if printed_size(simpler) < printed_size(cleaned)
                else min(simpler, cleaned, key=_digit_count)
            )
        return formula

    def _cleaned(self, formula: Programs) -> Programs:
        formula, free = self._refitted(formula, self.sample, _POLISH), None
        if self._snaps:
            formula, free = self._snapped(formula)
        if self.everything is not self.sample:
            formula = self._refitted(formula, self.everything, _ON_ALL_ROWS, free)
        if self.fits_constants and self.sample.loss.power == 1 and not self.clock.has_run_out:
            fitted = fit_to_loss(formula, self.sample, self.backend, _REWEIGHTING_ROUNDS)
            formula = min(formula, fitted, key=lambda each: self.backend.losses(each, self.everything)[0])
        return shorten_constants(formula, self.sample, self.backend, self.slack)

    @property
    def _snaps(self) -> bool:
        return self.fits_constants and self.sample.loss.objective is None

    def _snapped(self, formula: Programs) -> Snapped:
        return Snapper(self.sample, self.backend, self.precision).snap(formula)

    def _refitted(
        self, programs: Programs, data: Dataset, effort: Effort, free: Flags | None = None
    ) -> Programs:
        """By least squares and then by the loss's own objective, each kept only where it helps the loss."""
        for objective in dict.fromkeys([SQUARES, data.loss.objective or SQUARES] * self.fits_constants):
            fitted = fit_constants(
                programs, data, self.backend, effort, free=free, objective=objective
            ).programs
            is_better = self.backend.losses(fitted, data) <= self.backend.losses(programs, data)
            programs = with_own_code(programs)
            np.copyto(programs.code, fitted.code, where=np.repeat(is_better, np.diff(programs.starts)))
        return programs


def _worthy(sizes: Indexes, prices: Indexes, losses: Floats, risks: Floats, max_size: int) -> list[int]:
    """Cheapest first. A doubt about poles may yet be lifted, or confirmed."""
    front = np.union1d(undominated(prices, losses), undominated(prices, losses * risks))
    front = front[np.argsort(prices[front], kind="stable")]
    oversized = front[sizes[front] > max_size]
    return list(front[~np.isin(front, oversized[_OVERSIZED:-1])].tolist())


def _has_trivial_constants(formula: Programs) -> bool:
    constants = formula.code["constant"][constant_positions(formula)].clip(-100.1, 100.1)
    return any(
        np.isclose(multiples, multiples.round(), rtol=1e-12).any()
        for multiples in (constants * 2, constants * 2 / np.pi)
    )


def _digit_count(formula: Programs) -> int:
    return sum(len(repr(abs(constant))) for constant in formula.code["constant"].tolist() if constant)
