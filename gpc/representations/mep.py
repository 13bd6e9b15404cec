"""Multi expression programming. A chromosome is already SSA code, and every gene is an output."""

import numpy as np

from gpc.codegen.ir import INSTRUCTION, Code, Floats, Indexes, Programs
from gpc.codegen.kernels import helper, kernel, subroutine
from gpc.codegen.operators import ARITY, CONSTANT, FIRST_OPERATOR
from gpc.codegen.passes.writing import copy, write_operation
from gpc.representations.primitives import Primitives, draw_leaf, nudged, random_of_arity, random_operator
from gpc.representations.protocol import Genomes
from gpc.representations.randomness import Stream, Streams, below, chance, uniform

_GENE_COUNTS = (8, 128)  # the least and the most; between them there is a gene for each node allowed
_GENES_AS_DEAR_AS_A_TREE = 25
_OPERATOR_SHARE = 0.6
_CROSSOVER_RATE = 0.3
_MOST_MUTATIONS = 6


class Chromosomes:
    def __init__(self, primitives: Primitives) -> None:
        self.primitives = primitives
        self.gene_count = int(np.clip(primitives.max_size, *_GENE_COUNTS))
        self.relative_cost = self.gene_count / _GENES_AS_DEAR_AS_A_TREE

    def create(self, streams: Streams) -> Genomes:
        chromosomes = np.empty((len(streams), self.gene_count), INSTRUCTION)
        _create_each(self.primitives, streams, chromosomes)
        return chromosomes

    def vary(self, parents: Genomes, mothers: Indexes, fathers: Indexes, streams: Streams) -> Genomes:
        children = np.empty((len(streams), self.gene_count), INSTRUCTION)
        _vary_each(parents, mothers, fathers, self.primitives, streams, children)
        return children

    def lower(self, genomes: Genomes) -> Programs:
        starts = np.arange(len(genomes) + 1) * self.gene_count
        return Programs(genomes.ravel(), starts, np.tile(np.arange(self.gene_count), len(genomes)), starts)

    def store_constants(self, genomes: Genomes, constants: Floats) -> None:
        np.copyto(genomes["constant"], constants, where=~np.isnan(constants))


@kernel
def _create_each(primitives: Primitives, streams: Streams, chromosomes: Genomes) -> None:
    for index in range(len(chromosomes)):
        for position in range(chromosomes.shape[1]):
            _draw_gene(chromosomes[index], position, primitives, streams[index])


@kernel
def _vary_each(
    parents: Genomes,
    mothers: Indexes,
    fathers: Indexes,
    primitives: Primitives,
    streams: Streams,
    children: Genomes,
) -> None:
    for index in range(len(children)):
        child, stream = children[index], streams[index]
        copy(parents[mothers[index]], child)
        if chance(stream, _CROSSOVER_RATE):
            one, other = below(stream, len(child) + 1), below(stream, len(child) + 1)
            first, stop = min(one, other), max(one, other)
            copy(parents[fathers[index], first:stop], child[first:stop])
        for _ in range(1 + below(stream, _MOST_MUTATIONS)):
            _mutate(child, below(stream, len(child)), primitives, stream)


@helper
def _mutate(genes: Code, position: int, primitives: Primitives, stream: Stream) -> None:
    gene = genes[position]
    if gene.op == CONSTANT and chance(stream, 0.5):
        gene.constant = nudged(gene.constant, stream)
    elif gene.op < FIRST_OPERATOR or chance(stream, 0.4):
        _draw_gene(genes, position, primitives, stream)
    elif chance(stream, 0.3):
        gene.op = random_of_arity(primitives, ARITY[gene.op], stream)
    elif chance(stream, 0.5):
        _connect(genes, position, gene.op, _earlier(position, stream), gene.right)
    else:
        _connect(genes, position, gene.op, gene.left, _earlier(position, stream))


@subroutine
def _draw_gene(genes: Code, position: int, primitives: Primitives, stream: Stream) -> None:
    if position > 0 and chance(stream, _OPERATOR_SHARE):
        op = random_operator(primitives, stream)
        _connect(genes, position, op, _earlier(position, stream), _earlier(position, stream))
    else:
        draw_leaf(genes[position], primitives, stream)
        genes[position].left = genes[position].right = position


@helper
def _connect(genes: Code, position: int, op: int, left: int, right: int) -> None:
    write_operation(genes, position, op, left, right if ARITY[op] == 2 else left)


@helper
def _earlier(position: int, stream: Stream) -> int:
    """Near genes are likelier, or few formulas would be deep."""
    return position - 1 - int(uniform(stream) ** 2 * position)
