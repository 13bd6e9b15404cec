"""The strand that looks for a law among forms."""

import numpy as np

from gpc.codegen.floats import FLOAT64
from gpc.codegen.ir import Floats, Programs
from gpc.codegen.parser import parse
from gpc.codegen.passes.inlining import inline
from gpc.codegen.passes.templates import wrap
from gpc.laws.forms import FIRST_EXPONENT, HEAD, Alphabet, are_sound
from gpc.laws.lowering import lower
from gpc.laws.reading import forms_of
from gpc.laws.variation import blank_forms
from gpc.runtime.dataset import Dataset, power_of_two_near
from gpc.runtime.losses import LOSSES
from gpc.search.archive import ISLANDS, Archive, Candidates
from gpc.search.form_breeding import MOST_COMPLEXITY, FormBreeder
from gpc.search.scaling import shifted
from gpc.search.state import State, require
from gpc.search.strand import Strand
from gpc.search.task import Task
from gpc.search.units import centre_of

MOST_INPUTS = 12
_ROWS, _NOISELESS_ROWS = 128, 64
_NEEDED_OPERATORS = {"add", "mul", "div"}
_ADOPTED_LOSS = 1e-16  # so that only rounding errors are rounded away
_DRAFTS_OF_A_SIZE = 3
_EVEN_BELOW = 0.35  # of the mean magnitude: smaller targets weigh alike, since noise may swamp them
_LOG_OF_ZERO = -70.0
_SECONDS, _SECONDS_PER_INPUT = 45e-6, 11e-6  # for a child


class Hunt(Strand):
    breeder: FormBreeder

    def __init__(self, task: Task, seed: int, is_noiseless: bool = False) -> None:
        self.seed = seed  # which chooses its rows
        self.units, self.to_user, sample = task.units, task.to_user, task.sample
        X, self.row = self.units.for_search(sample).X, sample.X[0]
        self.macros = task.settings.macros()
        self.alphabet = Alphabet.of(task.settings.operator_names(), X, self.macros.names)
        self.centre = centre_of(sample.y.min(), sample.y.max())
        self.scale = power_of_two_near(float(np.abs(sample.y - self.centre).mean()))
        rows = np.random.default_rng(seed).permutation(len(X))[: _NOISELESS_ROWS if is_noiseless else _ROWS]
        X, y = X[rows] / np.exp(self.alphabet.log_scales), (sample.y[rows] - self.centre) / self.scale
        weights = evened_weights(y, None if sample.weights is None else sample.weights[rows])
        data = Dataset(np.hstack([X, _logarithms(X)]), y, weights, LOSSES["mse"], FLOAT64)
        breeder = FormBreeder(
            self.alphabet,
            data,
            task.backend,
            (task.precision / (data.deviation or 1.0) / self.scale) ** 2,
            self.macros,
        )
        archive = Archive(MOST_COMPLEXITY, blank_forms(1, self.alphabet))
        super().__init__(breeder, archive, _SECONDS + _SECONDS_PER_INPUT * X.shape[1])

    @staticmethod
    def suits(task: Task) -> bool:
        has_operators = set(task.settings.operator_names()) >= _NEEDED_OPERATORS
        return task.has_extras and has_operators and not task.loss.deviance

    def state(self) -> State:
        return super().state() | {"seed": self.seed, "columns": self.units.columns.tolist()}

    def restore(self, state: State) -> None:
        super().restore(state)
        require(are_sound(self.archive.everyone().genomes, self.alphabet), "a form")

    def adopt(self, formula: Programs, generator: np.random.Generator) -> None:
        """Take in what another strand found, on a random island."""
        in_own_units = wrap(
            self.units.on_search_inputs(formula, self.row),
            parse(
                f"(y - {float(self.centre)!r})/{self.scale!r}" if self.centre else f"y/{self.scale!r}", ["y"]
            ),
        )
        forms = forms_of(self.macros.with_calls(in_own_units), self.alphabet)
        islands = generator.integers(ISLANDS, size=len(forms))
        self.absorb([self.breeder.assess(forms, islands, np.full(len(forms), _ADOPTED_LOSS))], generator)

    def drafts(self) -> Programs:
        """A few of each size, since so few rows cannot tell them apart."""
        return self.formulas(self.archive.best_of_each_size(_DRAFTS_OF_A_SIZE))

    def formulas(self, candidates: Candidates) -> Programs:
        forms = candidates.genomes.copy()
        numbers = forms["number"]
        with np.errstate(all="ignore"):
            numbers[:, :, HEAD] /= np.exp(
                (numbers[:, :, FIRST_EXPONENT:] * self.alphabet.log_scales).sum(axis=2)
            )
            numbers[:, :, HEAD] *= np.where(forms["depth"][:, :, HEAD] == 0, self.scale, 1.0)
        programs = self.units.on_user_inputs(
            inline(lower(forms, has_logs=False).programs, self.macros).programs
        )
        return self.to_user(shifted(programs, np.full(len(forms), self.centre)) if self.centre else programs)


def evened_weights(y: Floats, weights: Floats | None) -> Floats:
    """Weights between absolute and relative errors: a law's small values tell as much as its large ones."""
    weights = np.ones(len(y)) if weights is None else weights / weights.max()
    magnitudes = np.abs(y) * np.sqrt(weights)
    return np.asarray(weights / ((magnitudes / (magnitudes.mean() or 1.0)) ** 2 + _EVEN_BELOW**2))


def _logarithms(X: Floats) -> Floats:
    return np.log(X, out=np.full_like(X, _LOG_OF_ZERO), where=X > 0)
