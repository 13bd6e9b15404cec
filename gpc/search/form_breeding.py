"""The work on one batch of forms: vary, lower, fit, round the exponents and fit again."""

from dataclasses import dataclass

import numpy as np

from gpc.codegen.ir import Floats, Indexes
from gpc.codegen.macros import NO_MACROS, Macros
from gpc.codegen.passes.hashing import canonical_hashes
from gpc.codegen.passes.inlining import inline
from gpc.laws.forms import HEAD, Alphabet, Forms
from gpc.laws.lowering import lower
from gpc.laws.variation import blank_forms, round_exponents, vary
from gpc.representations.randomness import Streams, uniforms
from gpc.runtime.backend import Backend
from gpc.runtime.dataset import Dataset
from gpc.runtime.fitting import Effort, fit_constants
from gpc.search.archive import ENTRY, ISLANDS, Archive, Candidates, Entries

MOST_COMPLEXITY = 90


_LINEAR = Effort(1, 1e-4, first_damping=1e-14)
_BRIEF = Effort(12, 0.02, first_damping=1e-2, ridge=1.0)
_THOROUGH = Effort(25, 0.015, first_damping=1e-3, ridge=1.0)
_TIDYING_SHARE = 0.25
_TIDYING_ONCE_SOLVED = 0.8
_NATS_PER_WORD, _FLATNESS, _PER_PART, _FAVOURITE_PARTS = (
    0.3,
    3.0,
    0.7,
    2,
)
_ROUNDING_ERRORS, _MOST_ROUNDING = 3.0, 0.04


@dataclass(frozen=True)
class FormBreeder:
    alphabet: Alphabet
    data: Dataset
    backend: Backend
    goal: float
    macros: Macros = NO_MACROS

    def breed(self, archive: Archive, streams: Streams) -> Candidates:
        forms, islands, complexities = self._children(archive, streams)
        is_small = complexities <= MOST_COMPLEXITY
        forms, islands = np.compress(is_small, forms, axis=0), islands[is_small]
        losses = self._fit(forms, [_LINEAR, _BRIEF])
        is_finite = losses < np.inf
        return self.assess(np.compress(is_finite, forms, axis=0), islands[is_finite], losses[is_finite])

    def assess(self, forms: Forms, islands: Indexes, losses: Floats) -> Candidates:
        """Exponents are made simple as far as the losses so far leave them in doubt."""
        entries = np.zeros(len(forms), ENTRY)
        reaches = np.minimum(_ROUNDING_ERRORS * np.sqrt(losses), _MOST_ROUNDING)
        entries["island"], entries["size"] = (
            islands,
            np.minimum(round_exponents(forms, self.alphabet, reaches), MOST_COMPLEXITY),
        )
        entries["shape"] = canonical_hashes(lower(forms, has_logs=True).programs, with_constants=False)
        entries["loss"] = entries["unexplained"] = np.maximum(
            self._fit(forms, [_THOROUGH, _LINEAR]), self.goal
        )
        return Candidates(forms, entries)

    def after(
        self, _archive: Archive, _arrivals: list[Candidates], _generator: np.random.Generator
    ) -> FormBreeder:
        return self

    def _children(self, archive: Archive, streams: Streams) -> tuple[Forms, Indexes, Indexes]:
        if archive.is_empty:
            forms, fathers = (blank_forms(len(streams), self.alphabet) for _ in range(2))
            return (
                forms,
                (streams["state"] % ISLANDS).astype(np.int64),
                vary(forms, fathers, self.alphabet, 0.0, streams),
            )
        members, places = archive.members, archive.places
        is_solved = members["loss"].min() <= self.goal
        chances = np.cumsum(
            members["loss"] <= self.goal if is_solved else _chances(members, archive.genomes, places)
        )
        mothers, fathers = places[
            np.searchsorted(chances, uniforms(streams, 2).T * chances[-1], side="right")
        ]
        forms, share = (
            np.take(archive.genomes, mothers, axis=0),
            _TIDYING_ONCE_SOLVED if is_solved else _TIDYING_SHARE,
        )
        complexities = vary(forms, np.take(archive.genomes, fathers, axis=0), self.alphabet, share, streams)
        return forms, archive.entries["island"][mothers], complexities

    def _fit(self, forms: Forms, efforts: list[Effort]) -> Floats:
        """In place. The outermost coefficients are linear, and an effort of one step is for them alone."""
        programs, constants, slots = lower(forms, has_logs=True)
        is_outer, outer = np.zeros(forms.shape, np.bool_), constants.copy()
        is_outer[:, :, HEAD] = forms["depth"][:, :, HEAD] == 0
        outer[constants] = is_outer.ravel()[slots]
        inlined = inline(programs, self.macros)
        programs, constants, outer = inlined.programs, inlined.moved(constants), inlined.moved(outer)
        for effort in efforts:
            free, linear = (outer, None) if effort is _LINEAR else (constants, outer)
            programs, losses = fit_constants(
                programs, self.data, self.backend, effort, free=free, linear=linear
            )
        forms.reshape(-1)["number"][slots] = programs.code["constant"][constants]
        return losses


def _chances(members: Entries, forms: Forms, places: Indexes) -> Floats:
    """Mostly to forms with few parts, the best of each count first: larger ones tend to be mere series."""
    counts = (forms["depth"][places, :, HEAD] >= 0).sum(axis=1)
    order = np.lexsort((np.log(members["loss"]) + _NATS_PER_WORD * members["size"], counts))
    ranks = np.empty(len(order))
    ranks[order] = np.arange(len(order)) - np.searchsorted(counts[order], counts[order])
    shares = 1 / (ranks + _FLATNESS)
    return np.asarray(
        shares / np.bincount(counts, shares)[counts] * _PER_PART ** np.abs(counts - _FAVOURITE_PARTS)
    )
