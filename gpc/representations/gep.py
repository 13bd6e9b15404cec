"""GEP and STROGANOFF chromosomes in the shared search. Each gene and each partial link is an output."""

import math
from collections.abc import Sequence

import numpy as np

from gpc.codegen.ir import INSTRUCTION, Code, Floats, Indexes, Programs, allocate, trimmed
from gpc.codegen.kernels import kernel
from gpc.codegen.operators import CONSTANT
from gpc.codegen.passes.writing import close, copy, room_for
from gpc.representations.karva import LOCUS, Grammar, Layout, Scratch, grammar_of, lower_chromosome
from gpc.representations.karva_edits import Rates, draw_chromosome, exchanged_part, modify
from gpc.representations.parameters import GepParameters, StroganoffParameters
from gpc.representations.primitives import Function
from gpc.representations.protocol import Genomes, Parents, Representation
from gpc.representations.randomness import Streams, chance

_INSTRUCTIONS_AS_DEAR_AS_A_TREE = 50


def functions_of[Kind: Function](
    parameters: GepParameters, operators: Sequence[Kind]
) -> Sequence[Kind | str]:
    return parameters.polynomial_names() if isinstance(parameters, StroganoffParameters) else operators


def grammar_for(
    parameters: GepParameters, functions: Sequence[Function], input_count: int, constants: int | None
) -> Grammar:
    if isinstance(parameters, StroganoffParameters) and parameters.unit_coefficients:
        constants = 0
    return grammar_of(
        functions, input_count, parameters.head, parameters.genes, parameters.linking, constants
    )


def lower_chromosomes(chromosomes: Genomes, grammar: Grammar) -> Programs:
    """The last output of each program is the whole chromosome."""
    count = len(chromosomes)
    programs = allocate(count, count * grammar.longest, count * (2 * grammar.layout.genes - 1))
    _lower_each(chromosomes, grammar, Scratch.of(grammar), programs)
    return trimmed(programs)


class KarvaChromosomes(Representation):
    """Each Dc entry has a place of its own in the array, so that fitted constants can all be kept."""

    def __init__(self, operators: Sequence[Function], input_count: int, parameters: GepParameters) -> None:
        self.grammar = grammar_for(parameters, functions_of(parameters, operators), input_count, None)
        self.layout, self.rates = self.grammar.layout, Rates.of(parameters)
        self.relative_cost = self.grammar.longest / _INSTRUCTIONS_AS_DEAR_AS_A_TREE

    def create(self, streams: Streams) -> Genomes:
        chromosomes = np.zeros((len(streams), self.layout.genes * self.layout.width), LOCUS)
        _create_each(self.layout, self.rates, streams, chromosomes)
        return chromosomes

    def vary(self, parents: Parents, streams: Streams) -> Genomes:
        children = np.take(parents.genomes, parents.mothers, axis=0)
        _vary_each(parents, self.layout, self.rates, streams, np.empty(self.layout.width, np.int64), children)
        return children

    def lower(self, genomes: Genomes) -> Programs:
        return lower_chromosomes(genomes, self.grammar)

    def accepts(self, genomes: Genomes) -> bool:
        layout = self.layout
        symbols = genomes["symbol"].reshape(-1, layout.width)
        head, tail, dc, _ = np.split(symbols, [layout.head, layout.dc_start, layout.array_start], axis=1)
        ranges = (
            (0, layout.symbol_count),
            (layout.function_count, layout.symbol_count),
            (0, layout.width - layout.array_start),
        )
        return all(
            ((part >= low) & (part < high)).all()
            for part, (low, high) in zip((head, tail, dc), ranges, strict=True)
        )

    def store_constants(self, genomes: Genomes, constants: Floats) -> None:
        code, roots = np.empty(self.grammar.longest, INSTRUCTION), np.empty(2 * self.layout.genes, np.int64)
        _store_each(genomes, constants, self.grammar, Scratch.of(self.grammar), code, roots)


@kernel
def _create_each(layout: Layout, rates: Rates, streams: Streams, chromosomes: Genomes) -> None:
    for index in range(len(chromosomes)):
        draw_chromosome(chromosomes[index], layout, rates, streams[index])


@kernel
def _vary_each(
    parents: Parents, layout: Layout, rates: Rates, streams: Streams, spare: Indexes, children: Genomes
) -> None:
    for index in range(len(children)):
        child, father, stream = children[index], parents.genomes[parents.fathers[index]], streams[index]
        modify(child, layout, rates, stream, spare)
        for kind in range(len(rates.recombination)):
            if chance(stream, rates.recombination[kind]):
                first, stop = exchanged_part(kind, layout, stream)
                copy(father[first:stop], child[first:stop])


@kernel
def _lower_each(chromosomes: Genomes, grammar: Grammar, scratch: Scratch, programs: Programs) -> None:
    for index in range(len(chromosomes)):
        code, roots = room_for(programs, index), programs.outputs[programs.output_starts[index] :]
        length, _ = lower_chromosome(chromosomes[index], grammar, scratch, code, roots)
        close(programs, index, length, 2 * grammar.layout.genes - 1)


@kernel
def _store_each(
    chromosomes: Genomes, constants: Floats, grammar: Grammar, scratch: Scratch, code: Code, roots: Indexes
) -> None:
    layout = grammar.layout
    for index in range(len(chromosomes)):
        loci = chromosomes[index]
        for value in range(lower_chromosome(loci, grammar, scratch, code, roots).length):
            if code[value].op == CONSTANT:
                slot, fitted = scratch.slots[value], constants[index, value]
                loci[slot].symbol = slot % layout.width - layout.dc_start
                own = loci[slot + layout.array_start - layout.dc_start]
                own.constant = code[value].constant if math.isnan(fitted) else fitted
