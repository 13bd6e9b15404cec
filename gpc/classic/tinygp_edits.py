"""TinyGP's programs and operators. A symbol numbers the inputs, then the constants, then the functions."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gpc.codegen.ir import Code, Indexes
from gpc.codegen.kernels import helper, item
from gpc.representations.protocol import Genomes
from gpc.representations.randomness import Stream, below, chance, failures
from gpc.representations.tree import STACK_FLOOR, lower_node

Symbols = NDArray[np.unsignedinteger[Any]]
_MOST_OPERANDS = 2


class Alphabet(NamedTuple):
    nodes: Genomes  # by symbol
    arities: Indexes
    arity_starts: Indexes  # the symbols of arity `n` run from `arity_starts[n]` to `arity_starts[n + 1]`

    @classmethod
    def of(cls, nodes: Genomes, arities: Indexes) -> Alphabet:
        order = np.argsort(arities, kind="stable")
        return cls(
            nodes[order], arities[order], np.searchsorted(arities[order], np.arange(_MOST_OPERANDS + 2))
        )


@helper
def grow(room: Symbols, depth: int, alphabet: Alphabet, pending: Indexes, stream: Stream) -> int:
    """The root is a function, and below it a fair coin decides. Returns 0 if the room is too small."""
    pending[0], waiting, length, terminals = depth, 1, 0, alphabet.arity_starts[1]
    while waiting:
        if length + waiting > len(room):
            return 0
        waiting -= 1
        levels_left = pending[waiting]
        is_function = length == 0 or (levels_left > 0 and chance(stream, 0.5))
        symbol = (
            terminals + below(stream, len(alphabet.nodes) - terminals)
            if is_function
            else below(stream, terminals)
        )
        room[length], length = symbol, length + 1
        for _ in range(alphabet.arities[symbol]):
            pending[waiting], waiting = levels_left - 1, waiting + 1
    return length


@helper
def cross(mother: Symbols, father: Symbols, room: Symbols, alphabet: Alphabet, stream: Stream) -> int:
    """A child that would outgrow the room is a copy of its mother."""
    start, graft_start = below(stream, len(mother)), below(stream, len(father))
    stop, graft = (
        _subtree_end(mother, start, alphabet),
        father[graft_start : _subtree_end(father, graft_start, alphabet)],
    )
    if len(mother) - (stop - start) + len(graft) > len(room):
        return append(mother, room, 0)
    return append(mother[stop:], room, append(graft, room, append(mother[:start], room, 0)))


@helper
def mutate(mother: Symbols, room: Symbols, rate: float, alphabet: Alphabet, stream: Stream) -> int:
    length, position = append(mother, room, 0), failures(stream, rate)
    while position < length:
        arity = alphabet.arities[room[position]]
        first, stop = alphabet.arity_starts[arity], alphabet.arity_starts[arity + 1]
        room[position] = first + below(stream, stop - first)
        position += 1 + failures(stream, rate)
    return length


@helper
def lower_program(program: Symbols, alphabet: Alphabet, stack: Indexes, code: Code) -> None:
    depth = STACK_FLOOR
    for value in range(len(program)):
        depth = lower_node(
            item(alphabet.nodes, item(program, len(program) - 1 - value)), code, value, stack, depth
        )


@helper
def append(symbols: Symbols, room: Symbols, here: int) -> int:
    for position in range(len(symbols)):
        room[np.uintp(here + position)] = symbols[position]
    return here + len(symbols)


@helper
def _subtree_end(program: Symbols, position: int, alphabet: Alphabet) -> int:
    missing = 1
    while missing:
        missing += item(alphabet.arities, item(program, position)) - 1
        position += 1
    return position
