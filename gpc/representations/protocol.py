"""All that the search knows about a representation."""

from typing import Any, NamedTuple, Protocol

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


class Representation(Protocol):
    """Each method handles many individuals, draws only from their own streams, and may run on any thread."""

    @property
    def relative_cost(self) -> float:
        """Of evaluating an individual, where a tree costs one."""

    def create(self, streams: Streams) -> Genomes: ...

    def vary(self, parents: Parents, streams: Streams) -> Genomes:
        """A child for each stream."""

    def lower(self, genomes: Genomes) -> Programs:
        """A program for each genome, whose outputs are the formulas that it offers."""

    def store_constants(self, genomes: Genomes, constants: Floats) -> None:
        """Take over `constants[individual, value]`, by the values of `lower`, wherever it is not NaN."""
