"""The work on one batch of children: vary, lower, screen, fit and score. Each is a native loop."""

import math
from dataclasses import dataclass, replace

import numpy as np

from gpc.codegen.ir import Flags, Floats, Programs
from gpc.codegen.passes.dead_code import extract, select
from gpc.codegen.passes.inlining import inline
from gpc.representations.protocol import Genomes, Learner, Representation, Scored
from gpc.representations.randomness import Streams, uniforms
from gpc.runtime.backend import Backend
from gpc.runtime.dataset import Dataset
from gpc.runtime.fitting import Effort, fit_constants
from gpc.search import log_odds
from gpc.search.archive import ISLANDS, Archive, Candidates, Entries
from gpc.search.guidance import Guide
from gpc.search.rules import Rules
from gpc.search.scaling import constants_by_source, read_scaling, scaled
from gpc.search.screening import Origins, screen

_GUIDED_TOURNAMENT = 24
UNSAFE = 1.2  # the factor on the error of a formula that may have a pole

_LEAST_GAIN = 6e-4
_LOWEST_BAR = 1e-12  # an exact formula must not shut out a smaller one
_BEYOND_THE_BAR = 1.02  # a first step often promises a little less than later ones reach


@dataclass(frozen=True)
class Breeder:
    representation: Representation
    data: Dataset
    backend: Backend
    rules: Rules
    fit_iterations: int
    goal: float  # lower losses count as this one, so that only size can improve on them
    guide: Guide | None

    def breed(self, archive: Archive, streams: Streams) -> Candidates:
        """A child for each stream; returns those that may earn a place."""
        children, origins, mothers = self._children(archive, streams)
        return self.assess(children, origins, archive, mothers)

    def assess(
        self, children: Genomes, origins: Origins, archive: Archive, mothers: Entries | None = None
    ) -> Candidates:
        lowered = self.representation.lower(children)
        prices, will_fit = self.rules.prices(lowered), self.fit_iterations > 0
        niches = log_odds.without_bars(archive.niches) if self.data.loss.deviance else archive.niches
        chosen, entries = screen(
            lowered, prices, origins, niches, self.data, self.backend, will_fit, self.rules.macros
        )
        bare, numbers = extract(lowered, chosen, entries["value"].copy())
        if self.data.loss.deviance:
            log_odds.rescale(
                inline(bare, self.rules.macros).programs,
                entries,
                None if mothers is None else mothers[chosen],
                self.data,
                self.backend,
            )
        inlined = inline(scaled(bare, entries), self.rules.macros)
        genomes, formulas = np.take(children, chosen, axis=0), inlined.programs
        if will_fit:
            formulas = self._fitted(formulas, inlined.free, entries, archive)
            self.representation.store_constants(
                genomes, constants_by_source(inlined.source_with(formulas), numbers)
            )
        near = np.flatnonzero(entries["unexplained"] < self._bars(entries, archive))
        return Candidates(np.take(genomes, near, axis=0), self._scored(select(formulas, near), entries[near]))

    def after(self, archive: Archive, arrivals: list[Candidates], generator: np.random.Generator) -> Breeder:
        """The breeder for later generations; other threads may still use this one."""
        if self.guide:
            return replace(self, guide=self.guide.after(archive, generator))
        if isinstance(self.representation, Learner):
            population = Scored(archive.genomes, archive.entries["loss"])
            return replace(
                self, representation=self.representation.after(_joined(arrivals), population, generator)
            )
        return self

    def _children(self, archive: Archive, streams: Streams) -> tuple[Genomes, Origins, Entries | None]:
        if archive.is_empty:
            islands = (streams["state"] % ISLANDS).astype(np.int64)
            return self.representation.create(streams), Origins(islands, np.ones(len(streams)), streams), None
        parents = archive.choose_parents(streams)
        mothers, children = (
            np.take(archive.entries, parents.mothers),
            self.representation.vary(parents, streams),
        )
        if self.guide:
            guided = np.flatnonzero(uniforms(streams) < self.guide.share)
            own = streams[guided]
            winners = archive.tournament_winners(own, _GUIDED_TOURNAMENT)
            mothers[guided] = entries = np.take(archive.entries, winners)
            mothers["unexplained"][guided] = math.inf  # so all are fitted
            children[guided] = self.guide.improve(np.take(archive.genomes, winners, axis=0), entries, own)
        return children, Origins(mothers["island"].copy(), mothers["unexplained"].copy(), streams), mothers

    def _fitted(self, formulas: Programs, free: Flags, entries: Entries, archive: Archive) -> Programs:
        effort, objective = Effort(self.fit_iterations, _LEAST_GAIN), self.data.loss.objective
        formulas, entries["unexplained"] = fit_constants(
            formulas, self.data, self.backend, effort, self._bars(entries, archive), free
        )
        if objective:
            formulas = fit_constants(
                formulas, self.data, self.backend, effort, free=free, objective=objective
            ).programs
        read_scaling(formulas, entries)
        return formulas

    def _bars(self, entries: Entries, archive: Archive) -> Floats:
        bars = archive.niches.bars[entries["island"], archive.niches.of_size[entries["size"]]]
        return np.asarray(np.maximum(bars, _LOWEST_BAR) * _BEYOND_THE_BAR)

    def _scored(self, formulas: Programs, entries: Entries) -> Entries:
        penalties = np.where(self.rules.are_safe(formulas), 1.0, UNSAFE)
        entries["loss"] = np.maximum(
            self.backend.losses(formulas, self.data) * penalties**self.data.loss.power, self.goal
        )
        entries["unexplained"] *= penalties**2
        return entries


def _joined(arrivals: list[Candidates]) -> Scored:
    genomes = np.concatenate([each.genomes for each in arrivals], dtype=arrivals[0].genomes.dtype)
    return Scored(genomes, np.concatenate([each.entries["loss"] for each in arrivals]))
