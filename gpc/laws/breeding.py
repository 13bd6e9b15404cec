"""The work on one batch of forms: vary, lower, and fit for as long as each shows promise."""

from dataclasses import dataclass

import numpy as np

from gpc.codegen.ir import Floats, Indexes
from gpc.codegen.passes.hashing import canonical_hashes
from gpc.laws.forms import HEAD, Alphabet, Forms
from gpc.laws.lowering import Lowered, lower
from gpc.laws.variation import blank_forms, vary
from gpc.representations.randomness import Streams, uniforms
from gpc.runtime.backend import Backend
from gpc.runtime.dataset import Dataset
from gpc.runtime.fitting import Effort, fit_constants
from gpc.search.archive import ENTRY, ISLANDS, Archive, Candidates

MOST_COMPLEXITY = 90

from gpc.knobs import K

_LINEAR = Effort(1, 1e-3, first_damping=1e-6)
_BRIEF = Effort(K("bi", 10), K("bg", 0.02), first_damping=K("fd", 1e-2), ridge=K("ridge", 1.0))
_THOROUGH = Effort(K("ti", 40), K("tg", 0.005), first_damping=1e-3, ridge=K("ridge", 1.0))
_PROMISE = K("promise", 2.0)  # within this factor of its size's bar, a form is fitted thoroughly
_TIDYING_SHARE = K("tidy", 0.3)
_ELITE_SHARE, _ELITE = K("elite", 0.25), K("nelite", 12)


@dataclass(frozen=True)
class FormBreeder:
    alphabet: Alphabet
    data: Dataset
    backend: Backend
    goal: float

    def breed(self, archive: Archive, streams: Streams) -> Candidates:
        entries = np.zeros(len(streams), ENTRY)
        forms, entries["island"], entries["size"] = self._children(archive, streams)
        is_small = entries["size"] <= MOST_COMPLEXITY
        forms, entries = np.compress(is_small, forms, axis=0), entries[is_small]
        lowered = lower(forms, has_logs=True)
        entries["shape"] = canonical_hashes(lowered.programs, with_constants=False)
        losses = self._fit(forms, self._with_outer_coefficients(forms, lowered), _BRIEF)
        bars = archive.niches.bars[entries["island"], archive.niches.of_size[entries["size"]]]
        forms, entries = (
            np.compress(losses < _PROMISE * bars, forms, axis=0),
            entries[losses < _PROMISE * bars],
        )
        losses = self._fit(forms, lower(forms, has_logs=True), _THOROUGH)
        entries["loss"] = entries["unexplained"] = np.maximum(losses, self.goal)
        return Candidates(forms, entries)

    def after(
        self, _archive: Archive, _arrivals: list[Candidates], _generator: np.random.Generator
    ) -> "FormBreeder":
        return self

    def _children(self, archive: Archive, streams: Streams) -> tuple[Forms, Indexes, Indexes]:
        if archive.is_empty:
            forms, fathers = (blank_forms(len(streams), self.alphabet) for _ in range(2))
            return (
                forms,
                (streams["state"] % ISLANDS).astype(np.int64),
                vary(forms, fathers, self.alphabet, 0.0, streams),
            )
        parents, entries = archive.choose_parents(streams), archive.entries
        is_solved = entries["loss"].min() <= self.goal
        elite = np.argsort(self._improbability(archive), kind="stable")[: min(_ELITE, len(archive.members))]
        elite = elite[entries["loss"][elite] <= self.goal] if is_solved else elite
        coin, pick = uniforms(streams, 2).T
        mothers = np.where(
            coin < max(_ELITE_SHARE, is_solved), elite[(pick * len(elite)).astype(int)], parents.mothers
        )
        forms, fathers = (np.take(archive.genomes, each, axis=0) for each in (mothers, parents.fathers))
        share = 0.8 if is_solved else _TIDYING_SHARE
        return forms, entries["island"][mothers], vary(forms, fathers, self.alphabet, share, streams)

    def _improbability(self, archive: Archive) -> Floats:
        return np.log(archive.entries["loss"]) + K("lam", 0.05) * archive.entries["size"]

    def _with_outer_coefficients(self, forms: Forms, lowered: Lowered) -> Lowered:
        """These are linear, and while they are far off they would drag the other constants astray."""
        is_outer = np.zeros(forms.shape, np.bool_)
        is_outer[:, :, HEAD] = forms["depth"][:, :, HEAD] == 0
        free = lowered.constants.copy()
        free[lowered.constants] = is_outer.ravel()[lowered.slots]
        fitted = fit_constants(lowered.programs, self.data, self.backend, _LINEAR, free=free)
        return lowered._replace(programs=fitted.programs)

    def _fit(self, forms: Forms, lowered: Lowered, effort: Effort) -> Floats:
        programs, losses = fit_constants(
            lowered.programs, self.data, self.backend, effort, free=lowered.constants
        )
        forms.reshape(-1)["number"][lowered.slots] = programs.code["constant"][lowered.constants]
        return losses
