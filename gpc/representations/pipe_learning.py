"""How PIPE's tables learn from a program: adaptation, mutation and pruning."""

import math
from typing import NamedTuple

import numpy as np

from gpc.codegen.ir import Floats, Indexes
from gpc.codegen.kernels import helper, subroutine
from gpc.codegen.operators import ARITY, CONSTANT
from gpc.representations.pipe_tables import BLANK, ROOT, Tables, push_children
from gpc.representations.protocol import Genomes
from gpc.representations.randomness import Stream, chance

_MOST_STEPS = 1 << 60
_LEAST_PROBABILITY = 1e-100


class Path(NamedTuple):
    """Scratch: for each position of a program, its table and the primitive that it took from there."""

    nodes: Indexes
    primitives: Indexes
    pending: Indexes

    @classmethod
    def of(cls, max_length: int) -> Path:
        return cls(*np.zeros((len(cls._fields), max_length + 1), np.int64))


@subroutine
def learn(
    tables: Tables, tree: Genomes, error: float, elite_error: float, mutates: bool, path: Path, stream: Stream
) -> None:
    """The tables need room for as many nodes as the tree has."""
    if error == math.inf:
        return
    length, rules = _trace(tables, tree, path, stream), tables.rules
    probability = _probability_after(tables, path, length, 1.0)
    quality = (rules.epsilon + elite_error) / (rules.epsilon + error)
    kept = _kept_share(tables, path, length, probability + (1 - probability) * rules.learning_rate * quality)
    for position in range(length):
        node, table = path.nodes[position], tables.probabilities[path.nodes[position]]
        _raise(table, path.primitives[position], kept)
        if tree[position].op == CONSTANT:
            tables.nodes[node].constant = tree[position].constant
        if mutates:
            _mutate(
                table,
                rules.mutation_probability / (len(table) * math.sqrt(length)),
                rules.mutation_rate,
                stream,
            )
        _normalise(table)
        _prune(tables, node)


@helper
def _trace(tables: Tables, tree: Genomes, path: Path, stream: Stream) -> int:
    path.pending[0], depth, length = ROOT, 1, 0
    while depth:
        node, symbol = path.pending[depth - 1], tree[length]
        path.nodes[length], path.primitives[length] = node, tables.first_of_op[symbol.op] + symbol.column
        depth, length = (
            push_children(tables, node, symbol.op, path.pending, depth - 1, True, stream),
            length + 1,
        )
    return length


@helper
def _kept_share(tables: Tables, path: Path, length: int, target: float) -> float:
    """What is left of each `1 - p` after the fewest steps of `p += step*(1 - p)` that reach the target.

    That can take thousands of steps, so their number is found by bisection.
    """
    factor = 1 - tables.rules.learning_step * tables.rules.learning_rate
    too_few, enough = -1, 0
    while (
        _probability_after(tables, path, length, math.pow(factor, enough)) < target and enough < _MOST_STEPS
    ):
        too_few, enough = enough, 2 * enough + 1
    while enough - too_few > 1:
        middle = (too_few + enough) // 2
        is_enough = _probability_after(tables, path, length, math.pow(factor, middle)) >= target
        too_few, enough = (too_few, middle) if is_enough else (middle, enough)
    return math.pow(factor, enough)


@helper
def _probability_after(tables: Tables, path: Path, length: int, kept: float) -> float:
    product = 1.0
    for position in range(length):
        product *= 1 - kept * (1 - tables.probabilities[path.nodes[position], path.primitives[position]])
    return product


@helper
def _raise(table: Floats, used: int, kept: float) -> None:
    for primitive in range(len(table)):
        table[primitive] *= kept
    table[used] += 1 - kept


@helper
def _mutate(table: Floats, probability: float, rate: float, stream: Stream) -> None:
    for primitive in range(len(table)):
        if chance(stream, probability):
            table[primitive] += rate * (1 - table[primitive])


@helper
def _normalise(table: Floats) -> None:
    """The floor keeps entries out of the subnormal range, where arithmetic is slow."""
    scale = 1 / table.sum()
    for primitive in range(len(table)):
        table[primitive] = max(table[primitive] * scale, _LEAST_PROBABILITY)


@helper
def _prune(tables: Tables, node: int) -> None:
    children = tables.nodes[node].children
    for primitive in range(len(tables.primitives)):
        if tables.probabilities[node, primitive] > tables.rules.prune_threshold:
            for side in range(ARITY[tables.primitives[primitive].op], len(children)):
                children[side] = BLANK
