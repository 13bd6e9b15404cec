"""The work on one batch of children: vary, lower, screen, fit and score. Each is a native loop."""

from dataclasses import dataclass

import numpy as np

from gpc.codegen.ir import Programs
from gpc.codegen.passes.dead_code import extract
from gpc.representations.protocol import Genomes, Representation
from gpc.representations.randomness import Streams
from gpc.runtime.backend import Backend
from gpc.runtime.dataset import Dataset
from gpc.runtime.fitting import fit_constants
from gpc.search.archive import ISLANDS, Archive, Candidates, Entries
from gpc.search.scaling import constants_by_source, read_scaling, scaled
from gpc.search.screening import Origins, screen

_LEAST_GAIN = 2e-3
_BEYOND_THE_BAR = 1.02  # a first step often promises a little less than later ones reach


@dataclass(frozen=True)
class Breeder:
    representation: Representation
    data: Dataset
    backend: Backend
    fit_iterations: int
    goal: float  # lower losses count as this one, so that only size can improve on them

    def breed(self, archive: Archive, streams: Streams) -> Candidates:
        """A child for each stream; returns those that may earn a place."""
        children, origins = self._children(archive, streams)
        lowered = self.representation.lower(children)
        chosen, entries = screen(
            lowered, origins, archive.niches, self.data, self.backend, self.fit_iterations > 0
        )
        bare, numbers = extract(lowered, chosen, entries["value"].copy())
        genomes, formulas = np.take(children, chosen, axis=0), scaled(bare, entries)
        if self.fit_iterations:
            formulas = self._fitted(formulas, entries, archive)
            self.representation.store_constants(genomes, constants_by_source(formulas, numbers))
        entries["loss"] = np.maximum(self.backend.losses(formulas, self.data), self.goal)
        return Candidates(genomes, entries)

    def _children(self, archive: Archive, streams: Streams) -> tuple[Genomes, Origins]:
        if archive.is_empty:
            islands = (streams["state"] % ISLANDS).astype(np.int64)
            return self.representation.create(streams), Origins(islands, np.ones(len(streams)), streams)
        parents = archive.choose_parents(streams)
        islands, unexplained = (archive.entries[name][parents.mothers] for name in ("island", "unexplained"))
        return self.representation.vary(parents, streams), Origins(islands, unexplained, streams)

    def _fitted(self, formulas: Programs, entries: Entries, archive: Archive) -> Programs:
        bars = archive.niches.bars[entries["island"], archive.niches.of_size[entries["size"]]]
        formulas, entries["unexplained"] = fit_constants(
            formulas, self.data, self.backend, self.fit_iterations, _LEAST_GAIN, bars * _BEYOND_THE_BAR
        )
        read_scaling(formulas, entries)
        return formulas
