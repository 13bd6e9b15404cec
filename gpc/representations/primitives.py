"""What genomes are made of, and random draws of it."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gpc.codegen.ir import Flags, Indexes
from gpc.codegen.kernels import helper
from gpc.codegen.operators import ADD, ARITY, CONSTANT, INPUT, MUL, OPCODE_COUNT, OPCODES
from gpc.codegen.passes.writing import Record
from gpc.representations.randomness import Stream, below, chance, logistic

_CONSTANT_SHARE = 0.2  # of leaves
_UNARY_SHARE = 0.25  # of operators, where there are both kinds

Function = str | int  # a name, or the opcode of a user's operator


def opcode_of(function: Function) -> int:
    return OPCODES[function] if isinstance(function, str) else function


class Primitives(NamedTuple):
    unary: Indexes
    binary: Indexes
    input_count: int
    max_size: int
    has_weighted_sums: bool  # both add and mul are allowed
    constants_are_fitted: bool

    @classmethod
    def of(cls, operators: Sequence[Function], input_count: int, max_size: int, fitted: bool) -> Primitives:
        opcodes = np.array([opcode_of(each) for each in operators], np.int64)
        unary, binary = (opcodes[ARITY[opcodes] == arity] for arity in (1, 2))
        return cls(unary, binary, input_count, max_size, ADD in binary and MUL in binary, fitted)


def are_known(symbols: NDArray[np.void], primitives: Primitives) -> Flags:
    """A tree may have adopted any operator of the table."""
    ops, columns = symbols["op"], symbols["column"]
    is_op = ((ops >= 0) & (ops < OPCODE_COUNT)) | np.isin(ops, [*primitives.unary, *primitives.binary])
    return np.asarray(is_op & ((ops != INPUT) | ((columns >= 0) & (columns < primitives.input_count))))


@helper
def set_symbol(symbol: Record, op: int, column: int, constant: float) -> None:
    """A symbol is any record with these three fields."""
    symbol.op, symbol.column, symbol.constant = op, column, constant


@helper
def draw_leaf(symbol: Record, primitives: Primitives, stream: Stream) -> None:
    if chance(stream, _CONSTANT_SHARE):
        set_symbol(symbol, CONSTANT, 0, logistic(stream))
    else:
        set_symbol(symbol, INPUT, below(stream, primitives.input_count), 0.0)


@helper
def random_operator(primitives: Primitives, stream: Stream) -> int:
    is_unary = len(primitives.binary) == 0 or (len(primitives.unary) > 0 and chance(stream, _UNARY_SHARE))
    return random_of_arity(primitives, 1 if is_unary else 2, stream)


@helper
def has_arity(primitives: Primitives, arity: int) -> bool:
    return len(primitives.unary if arity == 1 else primitives.binary) > 0


@helper
def random_of_arity(primitives: Primitives, arity: int, stream: Stream) -> int:
    choices = primitives.unary if arity == 1 else primitives.binary
    return int(choices[below(stream, len(choices))])


@helper
def nudged(constant: float, stream: Stream) -> float:
    """By a factor that is as often very close to one as far from it."""
    return constant * (1 + logistic(stream) * math.ldexp(1.0, -below(stream, 8)))


@helper
def near_neutral(neutral: float, primitives: Primitives, stream: Stream) -> float:
    """A constant that changes nothing lets fitting start from the mother's result, whatever the units."""
    change = 0.0 if primitives.constants_are_fitted else nudged(1.0, stream) - 1
    return neutral + change * abs(logistic(stream))
