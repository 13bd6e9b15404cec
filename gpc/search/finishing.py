"""From a draft to a formula that can be delivered: simplified, refitted, and with clean constants."""

from dataclasses import dataclass

import numpy as np

from gpc.codegen.emit.formula import printed_size
from gpc.codegen.ir import Flags, Floats, Programs, constant_positions, with_own_code
from gpc.codegen.macros import Macros
from gpc.codegen.operators import CONSTANT, POW
from gpc.codegen.passes.inlining import reinline
from gpc.codegen.simplify import simplify_around
from gpc.runtime import interpreter
from gpc.runtime.backend import Backend
from gpc.runtime.dataset import Dataset
from gpc.runtime.fitting import Effort, fit_constants
from gpc.runtime.losses import SQUARES
from gpc.runtime.reweighting import fit_to_loss
from gpc.search.clock import Clock
from gpc.search.shortening import shorten_constants
from gpc.search.snapping import Snapper

_POLISH, _IN_A_HURRY, _ON_ALL_ROWS = Effort(40, 1e-5), Effort(3, 1e-4), Effort(4, 1e-7)
_PROBE_ROWS = 256
_NEARLY_EXACT = 1000  # times the loss that rounding leaves
_LARGEST_PHASE = 100


@dataclass(frozen=True)
class Finisher:
    sample: Dataset  # the rows that the search saw
    everything: Dataset
    backend: Backend
    clock: Clock
    fits_constants: bool
    slack: float  # see `shorten_constants`
    precision: float  # see `Snapper`
    exact_loss: float
    macros: Macros

    def finished(self, draft: Programs) -> Programs:
        is_exact = self.are_nearly_exact(self.losses(draft))[0]
        if is_exact and self._snapper:
            draft = self._snapper.snap(*self._with_free(draft)).program  # while it has all its constants
        formula, size = self.simplified(draft), np.inf
        while self._size(formula) < size:  # a constant that became 0 or 1 can take others with it
            size, formula = (
                self._size(formula),
                self._cleaned(formula, self.clock.has_run_out and not is_exact),
            )
            if is_exact or _has_trivial_constants(formula):
                formula = min(
                    self.simplified(formula),
                    formula,
                    key=lambda each: (self._size(each), _digit_count(each)),
                )
        return formula

    def simplified(self, formula: Programs) -> Programs:
        rows = self.sample.rows[:: max(1, self.sample.row_count // _PROBE_ROWS), : self.sample.input_count]
        return simplify_around(self.macros, formula, interpreter.evaluate, rows)

    def losses(self, programs: Programs) -> Floats:
        return self.sample.in_target_units(self.backend.losses(programs, self.sample))

    def are_nearly_exact(self, losses: Floats) -> Flags:
        return losses < _NEARLY_EXACT * self.exact_loss

    def refitted(
        self, programs: Programs, effort: Effort, data: Dataset | None = None, free: Flags | None = None
    ) -> Programs:
        """By least squares and then by the loss's own objective, each kept only where it helps the loss."""
        data = data or self.sample
        if not self.fits_constants:
            return programs
        if free is None:
            programs, free = self._with_free(programs)
        if data.loss.objective is None:
            return fit_constants(programs, data, self.backend, effort, free=free).programs
        for objective in (SQUARES, data.loss.objective):
            fitted = fit_constants(
                programs, data, self.backend, effort, free=free, objective=objective
            ).programs
            is_better = self.backend.losses(fitted, data) <= self.backend.losses(programs, data)
            programs = with_own_code(programs)
            np.copyto(programs.code, fitted.code, where=np.repeat(is_better, np.diff(programs.starts)))
        return programs

    def _size(self, formula: Programs) -> int:
        return printed_size(formula, self.macros)

    def _with_free(self, programs: Programs) -> tuple[Programs, Flags]:
        """The constants of a definition stay as they were written."""
        inlined = reinline(programs, self.macros)
        return inlined.programs, inlined.free

    @property
    def _snapper(self) -> Snapper | None:
        is_least_squares = self.fits_constants and self.sample.loss.objective is None
        return Snapper(self.sample, self.backend, self.precision) if is_least_squares else None

    def _cleaned(self, formula: Programs, is_late: bool) -> Programs:
        formula, free = self._with_free(formula)
        formula = self.refitted(formula, _IN_A_HURRY if is_late else _POLISH, free=free)
        if self._snapper and not is_late:
            formula, free = self._snapper.snap(formula, free)
        if self.everything is not self.sample:
            formula = self.refitted(formula, _ON_ALL_ROWS, self.everything, free)
        if self.fits_constants and self.sample.loss.power == 1 and not is_late:
            fitted = fit_to_loss(formula, self.sample, self.backend, free)
            formula = min(formula, fitted, key=lambda each: self.backend.losses(each, self.everything)[0])
        return shorten_constants(formula, self.sample, self.backend, self.slack, free)


def _has_trivial_constants(formula: Programs) -> bool:
    """Zeros, ones, simple exponents and quarter turns, which simplifying may absorb."""
    code = formula.code
    constants, exponents = (
        code["constant"][constant_positions(formula)],
        code[code["right"][code["op"] == POW]],
    )
    turns = constants[np.abs(constants) <= _LARGEST_PHASE] / (np.pi / 2)
    multiples = np.concatenate([turns, 2 * exponents["constant"][exponents["op"] == CONSTANT]])
    return bool((np.abs(constants) == 1).any() or np.isclose(multiples, multiples.round(), 1e-12, 0).any())


def _digit_count(formula: Programs) -> int:
    return sum(len(repr(abs(constant))) for constant in formula.code["constant"].tolist() if constant)
