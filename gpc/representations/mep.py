"""Multi expression programming. A chromosome is already SSA code, and every gene is an output."""

from typing import NamedTuple

import numpy as np

from gpc.codegen.ir import INSTRUCTION, Code, Floats, Indexes, Programs
from gpc.codegen.kernels import helper, kernel, subroutine
from gpc.codegen.operators import ADD, ARITY, CONSTANT, FIRST_OPERATOR, MUL
from gpc.codegen.passes.dead_code import DEAD, mark_live
from gpc.codegen.passes.writing import write_constant, write_operation, write_renumbered
from gpc.representations.primitives import (
    Primitives,
    are_known,
    draw_leaf,
    near_neutral,
    nudged,
    random_of_arity,
    random_operator,
)
from gpc.representations.protocol import Genomes, Parents, Representation
from gpc.representations.randomness import Stream, Streams, below, chance, uniform

_GENES_AS_DEAR_AS_A_TREE = 25
_OPERATOR_SHARE = 0.6
_CROSSOVER_RATE = 0.3
_EDIT_RATE = 0.8
_MOST_INSERTED = 4  # genes, by one edit
_NONE = -1


class _Child(NamedTuple):
    genes: Code
    numbers: Indexes  # where a parent's genes go
    primitives: Primitives
    stream: Stream


def lower_genes(chromosomes: Genomes) -> Programs:
    count, gene_count = chromosomes.shape
    starts = np.arange(count + 1) * gene_count
    return Programs(chromosomes.ravel(), starts, np.tile(np.arange(gene_count), count), starts)


class Chromosomes(Representation):
    def __init__(self, primitives: Primitives, gene_count: int) -> None:
        self.primitives, self.gene_count = primitives, gene_count
        self.relative_cost = self.gene_count / _GENES_AS_DEAR_AS_A_TREE

    def create(self, streams: Streams) -> Genomes:
        chromosomes = np.empty((len(streams), self.gene_count), INSTRUCTION)
        _create_each(self.primitives, streams, chromosomes)
        return chromosomes

    def vary(self, parents: Parents, streams: Streams) -> Genomes:
        children = np.empty((len(streams), self.gene_count), INSTRUCTION)
        _vary_each(parents, self.primitives, streams, np.empty(self.gene_count, np.int64), children)
        return children

    def lower(self, genomes: Genomes) -> Programs:
        return lower_genes(genomes)

    def accepts(self, genomes: Genomes) -> bool:
        if not are_known(genomes, self.primitives).all():
            return False
        positions, is_leaf = np.arange(self.gene_count), ARITY[genomes["op"]] == 0
        return all(
            np.where(is_leaf, operand == positions, (operand >= 0) & (operand < positions)).all()
            for operand in (genomes["left"], genomes["right"])
        )

    def store_constants(self, genomes: Genomes, constants: Floats) -> None:
        np.copyto(genomes["constant"], constants, where=~np.isnan(constants))


@kernel
def _create_each(primitives: Primitives, streams: Streams, chromosomes: Genomes) -> None:
    for index in range(len(chromosomes)):
        for position in range(chromosomes.shape[1]):
            _draw_gene(chromosomes[index], position, primitives, streams[index])


@kernel
def _vary_each(
    parents: Parents, primitives: Primitives, streams: Streams, numbers: Indexes, children: Genomes
) -> None:
    """A gene reads only earlier ones, so the parents' formulas go first, and new genes build on them."""
    for index in range(len(children)):
        child = _Child(children[index], numbers, primitives, streams[index])
        mother, father = parents.mothers[index], parents.fathers[index]
        room, here = (
            len(child.genes) - mark_needed(parents.genomes[mother], parents.expressed[mother], numbers),
            0,
        )
        if chance(child.stream, _CROSSOVER_RATE):
            part = below(child.stream, parents.expressed[father] + 1)
            if mark_needed(parents.genomes[father], part, numbers) + _MOST_INSERTED <= room:
                here = _inherit(parents.genomes[father], child, here, _NONE)
        count = mark_needed(parents.genomes[mother], parents.expressed[mother], numbers)
        is_edited = room >= _MOST_INSERTED and chance(child.stream, _EDIT_RATE)
        here = _inherit(
            parents.genomes[mother], child, here, below(child.stream, count) if is_edited else _NONE
        )
        if not is_edited and chance(child.stream, 0.5):
            _mutate(child.genes, below(child.stream, here), primitives, child.stream)
        for position in range(here, len(child.genes)):
            _draw_gene(child.genes, position, primitives, child.stream)


@subroutine
def mark_needed(genes: Code, output: int, numbers: Indexes) -> int:
    """Marks the genes that the output needs, and counts them."""
    for position in range(len(numbers)):
        numbers[position] = DEAD
    mark_live(genes, output, numbers)
    count = 0
    for number in numbers:
        count += number != DEAD
    return count


@subroutine
def _inherit(genes: Code, child: _Child, here: int, edited: int) -> int:
    """Append the marked genes. Whatever read the one at place `edited` among them reads its edit instead."""
    first = here
    for position in range(len(genes)):
        if child.numbers[position] != DEAD:
            child.numbers[position] = here
            here = write_renumbered(child.genes, here, genes[position], child.numbers)
            if here - 1 - first == edited:
                here = _edit_last(child, here)
                child.numbers[position] = here - 1
    return here


@helper
def _edit_last(child: _Child, here: int) -> int:
    """Mutate the last gene, or add genes that build on it."""
    genes, primitives, stream, last = child.genes, child.primitives, child.stream, here - 1
    if chance(stream, 0.3):
        _mutate(genes, last, primitives, stream)
        return here
    _draw_gene(genes, here, primitives, stream)
    if primitives.has_weighted_sums and chance(stream, 0.4):
        weight = write_constant(genes, here + 1, near_neutral(0.0, primitives, stream)) - 1
        return write_operation(
            genes, write_operation(genes, weight + 1, MUL, weight, here), ADD, last, weight + 1
        )
    op = random_operator(primitives, stream)
    left, right = (last, here) if ARITY[op] == 1 or chance(stream, 0.5) else (here, last)
    connect(genes, here + 1, op, left, right)
    return here + 2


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
        connect(genes, position, gene.op, _earlier(position, stream), gene.right)
    else:
        connect(genes, position, gene.op, gene.left, _earlier(position, stream))


@subroutine
def _draw_gene(genes: Code, position: int, primitives: Primitives, stream: Stream) -> None:
    if position > 0 and chance(stream, _OPERATOR_SHARE):
        op = random_operator(primitives, stream)
        connect(genes, position, op, _earlier(position, stream), _earlier(position, stream))
    else:
        draw_leaf(genes[position], primitives, stream)
        genes[position].left = genes[position].right = position


@helper
def connect(genes: Code, position: int, op: int, left: int, right: int) -> None:
    write_operation(genes, position, op, left, right if ARITY[op] == 2 else left)


@helper
def _earlier(position: int, stream: Stream) -> int:
    """Near genes are likelier, or few formulas would be deep."""
    return position - 1 - int(uniform(stream) ** 2 * position)
