"""All that the search knows about a representation."""

from typing import Any, Protocol

from numpy.typing import NDArray

from gpc.codegen.ir import Floats, Indexes, Programs
from gpc.representations.randomness import Streams

Genomes = NDArray[Any]  # one individual for each index of the first axis


class Representation(Protocol):
    """Each method handles many individuals, draws only from their own streams, and may run on any thread."""

    @property
    def relative_cost(self) -> float:
        """Of evaluating an individual, where a tree costs one."""

    def create(self, streams: Streams) -> Genomes: ...

    def vary(self, parents: Genomes, mothers: Indexes, fathers: Indexes, streams: Streams) -> Genomes:
        """A child for each pair of positions in `parents`."""

    def lower(self, genomes: Genomes) -> Programs:
        """A program for each genome, whose outputs are the formulas that it offers."""

    def store_constants(self, genomes: Genomes, constants: Floats) -> None:
        """Take over `constants[individual, value]`, by the values of `lower`, wherever it is not NaN."""
