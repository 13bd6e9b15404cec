"""The representations of the shared search, by name or from a user."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from gpc.codegen.errors import InputError
from gpc.codegen.ir import INSTRUCTION, Floats, Programs, program_count, verify
from gpc.representations.gep import KarvaChromosomes
from gpc.representations.mep import Chromosomes
from gpc.representations.parameters import Common, GepParameters, MepParameters, PipeParameters
from gpc.representations.pipe import SampledTrees
from gpc.representations.primitives import Function, Primitives
from gpc.representations.protocol import Genomes, Parents, Representation
from gpc.representations.randomness import Streams
from gpc.representations.tree import Trees


def open_representation(
    choice: str | Callable[[Primitives], Any],
    primitives: Primitives,
    operators: Sequence[Function],
    parameters: Common,
) -> Representation:
    if not isinstance(choice, str):
        return _Checked(choice(primitives), primitives.input_count)
    if isinstance(parameters, MepParameters):
        return Chromosomes(primitives, parameters.genes)
    if isinstance(parameters, GepParameters):
        return KarvaChromosomes(operators, primitives.input_count, parameters)
    if isinstance(parameters, PipeParameters):
        return SampledTrees(primitives, parameters)
    return Trees(primitives)


class _Checked(Representation):
    """Nothing from a user's representation reaches native code unchecked."""

    def __init__(self, inner: Representation, input_count: int) -> None:
        if not isinstance(inner, Representation):
            raise InputError(f"a representation must derive from gpc.extend.Representation, unlike {inner!r}")
        self.inner, self.input_count, self.relative_cost = inner, input_count, inner.relative_cost
        self._kind: tuple[np.dtype[Any], tuple[int, ...]] | None = None

    def create(self, streams: Streams) -> Genomes:
        return self._checked(self.inner.create(streams), len(streams), "create")

    def vary(self, parents: Parents, streams: Streams) -> Genomes:
        shared = parents.genomes.view()
        shared.flags.writeable = False
        return self._checked(self.inner.vary(parents._replace(genomes=shared), streams), len(streams), "vary")

    def lower(self, genomes: Genomes) -> Programs:
        code, *indexes = self.inner.lower(genomes)
        programs = Programs(np.array(code, INSTRUCTION), *(np.array(each, np.int64) for each in indexes))
        verify(programs, self.input_count)
        if program_count(programs) != len(genomes):
            raise InputError(f"lower gave {program_count(programs)} programs for {len(genomes)} genomes")
        return programs

    def store_constants(self, genomes: Genomes, constants: Floats) -> None:
        if len(genomes):
            self.inner.store_constants(genomes, constants)

    def accepts(self, genomes: Genomes) -> bool:
        return self.inner.accepts(genomes)

    def _checked(self, genomes: Genomes, count: int, method: str) -> Genomes:
        genomes = np.ascontiguousarray(genomes)
        self._kind = self._kind or (genomes.dtype, genomes.shape[1:])
        if (
            len(genomes) != count
            or (genomes.dtype, genomes.shape[1:]) != self._kind
            or genomes.dtype.hasobject
        ):
            raise InputError(
                f"{method} must give a genome for each stream, as numbers of one dtype and shape"
            )
        return genomes
