"""All that the shared search knows about a representation."""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gpc.codegen.ir import Floats, Indexes, Programs
from gpc.representations.randomness import Streams

Genomes = NDArray[Any]  # one individual for each index of the first axis


class Parents(NamedTuple):
    """Child `i` comes from `genomes[mothers[i]]` and `genomes[fathers[i]]`."""

    genomes: Genomes
    expressed: Indexes  # for each genome, the value of its program that earned it its place
    mothers: Indexes
    fathers: Indexes


class Scored(NamedTuple):
    genomes: Genomes
    losses: Floats


class Representation(ABC):
    """Each method handles many individuals, draws only from their own streams, and may run on any thread."""

    relative_cost = 1.0  # of evaluating an individual, where a tree costs one

    @abstractmethod
    def create(self, streams: Streams) -> Genomes:
        """A random individual for each stream."""

    @abstractmethod
    def vary(self, parents: Parents, streams: Streams) -> Genomes:
        """A child for each stream."""

    @abstractmethod
    def lower(self, genomes: Genomes) -> Programs:
        """A program for each genome, whose outputs are the formulas that it offers."""

    @abstractmethod
    def store_constants(self, genomes: Genomes, constants: Floats) -> None:
        """Take over `constants[individual, value]`, by the values of `lower`, wherever it is not NaN."""

    def accepts(self, genomes: Genomes) -> bool:
        """Whether these, from a checkpoint, are safe to vary and to lower."""
        return True

    def state(self) -> dict[str, NDArray[Any]]:
        """What it has learned, for a checkpoint."""
        return {}

    def restore(self, state: dict[str, NDArray[Any]]) -> None:  # noqa: B027
        """Take over a `state`, or raise ValueError."""


class Learner(Representation):
    """A representation that changes as the search goes on."""

    @abstractmethod
    def after(self, children: Scored, population: Scored, generator: np.random.Generator) -> Learner:
        """A new one for later generations; other threads may still use this one.

        `children` holds the promising ones of the last generation, and may be empty.
        """
