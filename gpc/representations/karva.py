"""GEP chromosomes and their lowering. STROGANOFF is the same with polynomials for functions.

A chromosome is a line of genes. A gene is its head, tail and Dc domain, followed by its array of constants.
"""

import functools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gpc.codegen.ir import Code, Indexes, Programs, concatenate, longest
from gpc.codegen.kernels import helper, item, subroutine
from gpc.codegen.operators import ARITY, CONSTANT, FIRST_OPERATOR, INPUT, OPCODES
from gpc.codegen.passes.templates import expand
from gpc.codegen.passes.writing import Record, write, write_constant, write_operation
from gpc.representations import polynomials
from gpc.representations.polynomials import COEFFICIENTS
from gpc.representations.primitives import Function, opcode_of

LOCUS = np.dtype([("symbol", "i8"), ("constant", "f8")])  # in a Dc domain, `symbol` is an index
Loci = NDArray[np.void]

POLYNOMIAL = -1  # in place of an opcode
_SYMBOL = np.dtype([("op", "i8"), ("arity", "i8"), ("column", "i8"), ("coefficients", "i8")])
_OPERANDS = 2  # of a polynomial


class Layout(NamedTuple):
    """Positions count from the start of a gene. Symbols number the functions, the inputs and then `?`."""

    genes: int
    head: int
    dc_start: int
    array_start: int
    width: int
    function_count: int
    symbol_count: int


class Grammar(NamedTuple):
    layout: Layout
    symbols: NDArray[np.void]
    templates: Programs  # by symbol, if the functions are polynomials
    link: int

    @property
    def longest(self) -> int:
        """The most instructions that a chromosome is lowered to."""
        layout = self.layout
        return layout.genes * (layout.dc_start + layout.head * longest(self.templates) + 1)

    @property
    def opcodes(self) -> set[int]:
        ops = {self.link, *self.symbols["op"].tolist(), *self.templates.code["op"].tolist()}
        return {op for op in ops if op >= FIRST_OPERATOR}


class Scratch(NamedTuple):
    values: Indexes  # by position in a gene
    arguments: Indexes
    numbers: Indexes
    slots: Indexes  # by value of a constant: the locus of the Dc entry that chose it

    @classmethod
    def of(cls, grammar: Grammar) -> Scratch:
        sizes = grammar.layout.width, _OPERANDS + COEFFICIENTS, longest(grammar.templates), grammar.longest
        return cls(*(np.zeros(size, np.int64) for size in sizes))


def tail_length(head: int, largest_arity: int) -> int:
    return head * (largest_arity - 1) + 1


def grammar_of(
    functions: Sequence[Function],
    input_count: int,
    head: int,
    genes: int,
    linking: str,
    constants: int | None,
) -> Grammar:
    """`constants` is the length of a gene's array; None makes it as long as the Dc domain.

    Functions are operators or polynomials. Without constants, polynomials have unit coefficients.
    """
    is_polynomial, has_constants = functions[0] in polynomials.TERMS, constants != 0
    symbols = [_function(name, has_constants) for name in functions]
    symbols += [(INPUT, 0, column, 0) for column in range(input_count)]
    symbols += [(CONSTANT, 0, 0, 0)] * (has_constants and not is_polynomial)
    table = np.array(symbols, _SYMBOL)
    tail = tail_length(head, int(table["arity"].max()))
    dc = (COEFFICIENTS * head if is_polynomial else tail) * has_constants
    array_start = head + tail + dc
    width = array_start + (dc if constants is None else constants)
    layout = Layout(genes, head, head + tail, array_start, width, len(functions), len(symbols))
    templates = _templates(tuple(functions) if is_polynomial else (), has_constants)
    return Grammar(layout, table, templates, OPCODES[linking])


def _function(name: Function, has_constants: bool) -> tuple[int, int, int, int]:
    if isinstance(name, str) and name in polynomials.TERMS:
        return POLYNOMIAL, _OPERANDS, 0, polynomials.coefficient_count(name, not has_constants)
    return opcode_of(name), int(ARITY[opcode_of(name)]), 0, 0


@functools.cache
def _templates(names: tuple[str, ...], has_constants: bool) -> Programs:
    return concatenate([polynomials.template(name, not has_constants) for name in names])


class Lowered(NamedTuple):
    length: int  # of the code so far, whose last value is the result
    size: int  # expressed symbols


@helper
def lower_chromosome(loci: Loci, grammar: Grammar, scratch: Scratch, code: Code, roots: Indexes) -> Lowered:
    """`roots` receives the value of the first gene, and then of each further gene and of its link."""
    here = size = 0
    for gene in range(grammar.layout.genes):
        before = here - 1
        here, expressed = _lower_gene(loci, gene * grammar.layout.width, grammar, scratch, code, here)
        size += expressed
        if gene > 0:
            roots[2 * gene - 1] = here - 1
            here = write_operation(code, here, grammar.link, before, here - 1)
        roots[2 * gene] = here - 1
    return Lowered(here, size)


@helper
def _lower_gene(loci: Loci, start: int, grammar: Grammar, scratch: Scratch, code: Code, here: int) -> Lowered:
    """Read backwards, a gene in level order has its operands first."""
    length, marks = _expressed(loci, start, grammar)
    operand, dc = length, start + grammar.layout.dc_start
    for position in range(length - 1, -1, -1):
        number = item(loci, start + position).symbol
        symbol = item(grammar.symbols, number)
        operand -= symbol.arity
        scratch.values[np.uintp(position)] = here  # so that a leaf's operands below are itself
        left = item(scratch.values, position + (operand - position) * (symbol.arity > 0))
        right = item(scratch.values, position + (operand + symbol.arity - 1 - position) * (symbol.arity > 0))
        if symbol.op == POLYNOMIAL:
            scratch.arguments[0], scratch.arguments[1] = left, right
            for index in range(symbol.coefficients):
                scratch.arguments[_OPERANDS + index] = here
                here = _write_chosen_constant(loci, start, dc + index, grammar.layout, scratch, code, here)
            here = _expand(grammar.templates, number, scratch.arguments, scratch.numbers, code, here)
            scratch.values[position], dc = here - 1, dc + COEFFICIENTS
        elif symbol.op == CONSTANT:
            marks -= 1
            here = _write_chosen_constant(loci, start, dc + marks, grammar.layout, scratch, code, here)
        else:
            here = write(code, here, symbol.op, left, right, symbol.column, 0.0)
    return Lowered(here, length)


@helper
def _expressed(loci: Loci, start: int, grammar: Grammar) -> tuple[int, int]:
    """How many of a gene's symbols are expressed, and how many of those are `?`."""
    position, length, marks = 0, 1, 0
    while position < length:
        symbol: Record = item(grammar.symbols, item(loci, start + position).symbol)
        position, length, marks = position + 1, length + symbol.arity, marks + (symbol.op == CONSTANT)
    return length, marks


@helper
def _write_chosen_constant(
    loci: Loci, start: int, slot: int, layout: Layout, scratch: Scratch, code: Code, here: int
) -> int:
    scratch.slots[here] = slot
    return write_constant(code, here, loci[start + layout.array_start + loci[slot].symbol].constant)


@subroutine
def _expand(
    templates: Programs, which: int, arguments: Indexes, numbers: Indexes, code: Code, here: int
) -> int:
    return expand(templates, which, arguments, numbers, code, here)[0]
