"""Oltean's operators. A chromosome is its genes, followed by its constants.

A terminal keeps two unused addresses, and a constant's gene has the constant's number for its column.
"""

from typing import NamedTuple

from gpc.codegen.ir import Code, Indexes
from gpc.codegen.kernels import helper, subroutine
from gpc.codegen.operators import CONSTANT, FIRST_OPERATOR, INPUT
from gpc.codegen.passes.writing import Record, write
from gpc.representations.mep import connect
from gpc.representations.primitives import set_symbol
from gpc.representations.randomness import Stream, below, between, chance, failures, uniform

CUTS = ("one", "two", "uniform")
_ONE_CUT, _TWO_CUTS, _UNIFORM = range(len(CUTS))
_SYMBOL, _LEFT, _RIGHT = _PARTS = range(3)
_PART_COUNT = len(_PARTS)


class Rules(NamedTuple):
    opcodes: Indexes
    input_count: int
    cut_kind: int
    genes: int
    constants: int
    crossover: float
    mutation: float
    mutated_genes: int
    operator_share: float
    constant_share: float
    min_constant: float
    max_constant: float


@subroutine
def draw_chromosome(chromosome: Code, rules: Rules, stream: Stream) -> None:
    for position in range(len(chromosome)):
        _redraw_gene(chromosome, position, rules, stream)


@subroutine
def cross(one: Code, other: Code, rules: Rules, stream: Stream) -> None:
    """Cuts fall between genes, and the constants go with the last gene."""
    first, stop = 0, len(one)
    if rules.cut_kind != _UNIFORM:
        first = 1 + below(stream, rules.genes - 1)
    if rules.cut_kind == _TWO_CUTS:
        second = 1 + below(stream, rules.genes - 1)
        first, stop = min(first, second), max(first, second)
    for position in range(first, stop):
        if rules.cut_kind != _UNIFORM or chance(stream, 0.5):
            _swap(one[position], other, position)


@subroutine
def mutate(chromosome: Code, rules: Rules, stream: Stream) -> None:
    """Each symbol, address and constant is redrawn at the rate."""
    site = failures(stream, rules.mutation)
    while site < _PART_COUNT * len(chromosome):
        _redraw(chromosome, site // _PART_COUNT, site % _PART_COUNT, rules, stream)
        site += 1 + failures(stream, rules.mutation)
    for _ in range(rules.mutated_genes):
        _redraw_gene(chromosome, below(stream, rules.genes), rules, stream)


@helper
def draw_input(gene: Record, rules: Rules, stream: Stream) -> None:
    set_symbol(gene, INPUT, below(stream, rules.input_count), 0.0)


@subroutine
def lower_chromosome(chromosome: Code, genes: int, code: Code) -> None:
    for position in range(genes):
        gene = chromosome[position]
        if gene.op >= FIRST_OPERATOR:
            connect(code, position, gene.op, gene.left, gene.right)
        elif gene.op == INPUT:
            write(code, position, INPUT, position, position, gene.column, 0.0)
        else:
            write(code, position, CONSTANT, position, position, 0, chromosome[genes + gene.column].constant)


@helper
def _swap(gene: Record, other: Code, position: int) -> None:
    op, left, right, column, constant = gene.op, gene.left, gene.right, gene.column, gene.constant
    taken = other[position]
    set_symbol(gene, taken.op, taken.column, taken.constant)
    gene.left, gene.right = taken.left, taken.right
    write(other, position, op, left, right, column, constant)


@helper
def _redraw_gene(chromosome: Code, position: int, rules: Rules, stream: Stream) -> None:
    for part in range(_PART_COUNT):
        _redraw(chromosome, position, part, rules, stream)


@subroutine
def _redraw(chromosome: Code, position: int, part: int, rules: Rules, stream: Stream) -> None:
    gene = chromosome[position]
    if part == _LEFT:
        gene.left = below(stream, position)
    elif part == _RIGHT:
        gene.right = below(stream, position)
    elif position >= rules.genes:
        gene.constant = between(stream, rules.min_constant, rules.max_constant)
    else:
        _draw_symbol(gene, rules.operator_share if position == 0 else 0.0, rules, stream)


@helper
def _draw_symbol(gene: Record, least: float, rules: Rules, stream: Stream) -> None:
    point = least + (1 - least) * uniform(stream)
    if point < rules.operator_share:
        set_symbol(gene, rules.opcodes[below(stream, len(rules.opcodes))], 0, 0.0)
    elif point < rules.operator_share + rules.constant_share and rules.constants > 0:
        set_symbol(gene, CONSTANT, below(stream, rules.constants), 0.0)
    else:
        draw_input(gene, rules, stream)
