"""Trees in prefix order, one to a line of an array."""

import math

import numpy as np

from gpc.codegen.ir import Floats, Indexes, Programs, allocate, trimmed
from gpc.codegen.kernels import choose, item, kernel
from gpc.codegen.operators import ARITY
from gpc.codegen.passes.writing import close, room_for, write, write_output
from gpc.representations.primitives import Primitives
from gpc.representations.protocol import Genomes, Parents
from gpc.representations.randomness import Streams
from gpc.representations.tree_edits import NODE, draft_length, grow_each, subtree_end, vary_each

_STACK_FLOOR = 2  # so that a leaf can look at two operands, like any other node


class Trees:
    relative_cost = 1.0

    def __init__(self, primitives: Primitives) -> None:
        self.primitives = primitives

    def create(self, streams: Streams) -> Genomes:
        trees = np.empty((len(streams), self.primitives.max_size), NODE)
        grow_each(self.primitives, streams, self._draft(), trees)
        return trees

    def vary(self, parents: Parents, streams: Streams) -> Genomes:
        children = np.empty((len(streams), self.primitives.max_size), NODE)
        vary_each(parents, self.primitives, streams, self._draft(), children)
        return children

    def lower(self, genomes: Genomes) -> Programs:
        programs = allocate(len(genomes), genomes.size, len(genomes))
        _lower_each(genomes, np.zeros(_STACK_FLOOR + genomes.shape[1], np.int64), programs)
        return trimmed(programs)

    def store_constants(self, genomes: Genomes, constants: Floats) -> None:
        _store_constants(genomes, constants)

    def _draft(self) -> Genomes:
        return np.empty(draft_length(self.primitives.max_size), NODE)


@kernel
def _lower_each(trees: Genomes, stack: Indexes, programs: Programs) -> None:
    """Read backwards, a prefix string has its operands first."""
    for index in range(len(trees)):
        tree, code = trees[index], room_for(programs, index)
        length, depth = subtree_end(tree, 0), _STACK_FLOOR
        for value in range(length):
            node = item(tree, length - 1 - value)
            arity = item(ARITY, node.op)
            left = choose(arity > 0, value - 1, value)
            right = choose(arity > 1, item(stack, depth - 2), left)
            write(code, value, node.op, left, right, node.column, node.constant)
            depth += 1 - arity
            stack[np.uintp(depth - 1)] = value
        write_output(programs, index, 0, length - 1)
        close(programs, index, length, 1)


@kernel
def _store_constants(trees: Genomes, constants: Floats) -> None:
    for index in range(len(trees)):
        length = subtree_end(trees[index], 0)
        for value in range(length):
            if not math.isnan(constants[index, value]):
                trees[index, length - 1 - value].constant = constants[index, value]
