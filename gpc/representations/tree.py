"""Trees in prefix order, one to a line of an array."""

import math

import numpy as np

from gpc.codegen.ir import Code, Floats, Indexes, Programs, allocate, instructions, trimmed
from gpc.codegen.kernels import choose, helper, item, kernel
from gpc.codegen.operators import ARITY
from gpc.codegen.passes.sizes import formula_sizes
from gpc.codegen.passes.writing import Record, close, room_for, write, write_output
from gpc.representations.primitives import Primitives, are_known
from gpc.representations.protocol import Genomes, Parents, Representation
from gpc.representations.randomness import Streams
from gpc.representations.tree_edits import NODE, draft_length, grow_each, subtree_end, vary_each

STACK_FLOOR = 2  # so that a leaf can look at two operands, like any other node


def new_stack(max_length: int) -> Indexes:
    return np.zeros(STACK_FLOOR + max_length, np.int64)


def lower_trees(trees: Genomes) -> Programs:
    programs = allocate(len(trees), trees.size, len(trees))
    _lower_each(trees, new_stack(trees.shape[1]), programs)
    return trimmed(programs)


def trees_of(programs: Programs, max_length: int) -> Genomes:
    """The one-output programs that are short enough, with shared values written out."""
    indexes = np.flatnonzero(formula_sizes(programs) <= max_length).tolist()
    trees = np.zeros((len(indexes), max_length), NODE)
    for tree, index in zip(trees, indexes, strict=True):
        code, waiting, length = instructions(programs, index), [programs.outputs[index]], 0
        while waiting:
            step = code[waiting.pop()]
            tree[length], length = (step.op, step.column, step.constant), length + 1
            waiting += reversed(step.operands)
    return trees


class Trees(Representation):
    def __init__(self, primitives: Primitives) -> None:
        self.primitives = primitives

    def create(self, streams: Streams) -> Genomes:
        trees = np.zeros((len(streams), self.primitives.max_size), NODE)
        grow_each(self.primitives, streams, self._draft(), trees)
        return trees

    def vary(self, parents: Parents, streams: Streams) -> Genomes:
        children = np.zeros((len(streams), self.primitives.max_size), NODE)
        vary_each(parents, self.primitives, streams, self._draft(), children)
        return children

    def lower(self, genomes: Genomes) -> Programs:
        return lower_trees(genomes)

    def store_constants(self, genomes: Genomes, constants: Floats) -> None:
        _store_constants(genomes, constants)

    def accepts(self, genomes: Genomes) -> bool:
        is_known = are_known(genomes, self.primitives)
        missing = 1 + np.cumsum(ARITY[genomes["op"] * is_known] - 1, axis=1)
        is_beyond = np.logical_or.accumulate(missing == 0, axis=1)
        return bool(
            is_beyond[:, -1].all() and is_known[:, 0].all() and (is_known[:, 1:] | is_beyond[:, :-1]).all()
        )

    def _draft(self) -> Genomes:
        return np.empty(draft_length(self.primitives.max_size), NODE)


@kernel
def _lower_each(trees: Genomes, stack: Indexes, programs: Programs) -> None:
    for index in range(len(trees)):
        length = lower_tree(trees[index], stack, room_for(programs, index))
        write_output(programs, index, 0, length - 1)
        close(programs, index, length, 1)


@helper
def lower_tree(tree: Genomes, stack: Indexes, code: Code) -> int:
    """Read backwards, a prefix string has its operands first."""
    length, depth = subtree_end(tree, 0), STACK_FLOOR
    for value in range(length):
        depth = lower_node(item(tree, length - 1 - value), code, value, stack, depth)
    return length


@helper
def lower_node(node: Record, code: Code, value: int, stack: Indexes, depth: int) -> int:
    """Returns the new depth of the stack of values that wait for their operator."""
    arity = int(item(ARITY, node.op))
    left = choose(arity > 0, value - 1, value)
    right = choose(arity > 1, item(stack, depth - 2), left)
    write(code, value, node.op, left, right, node.column, node.constant)
    stack[np.uintp(depth - arity)] = value
    return depth + 1 - arity


@kernel
def _store_constants(trees: Genomes, constants: Floats) -> None:
    for index in range(len(trees)):
        length = subtree_end(trees[index], 0)
        for value in range(length):
            if not math.isnan(constants[index, value]):
                trees[index, length - 1 - value].constant = constants[index, value]
