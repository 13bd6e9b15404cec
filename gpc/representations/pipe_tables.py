"""PIPE's tree of probability tables, and the sampling of programs from it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gpc.codegen.ir import Floats, Indexes
from gpc.codegen.kernels import helper, subroutine
from gpc.codegen.operators import ARITY, CONSTANT, INPUT
from gpc.representations.parameters import PipeParameters
from gpc.representations.primitives import set_symbol
from gpc.representations.protocol import Genomes
from gpc.representations.randomness import Stream, between, uniform
from gpc.representations.tree_edits import NODE

BLANK, ROOT = 0, 1  # the blank table stands for every node that does not exist yet, and never changes
_TABLE = np.dtype([("children", "i8", 2), ("constant", "f8")])


class Rules(NamedTuple):
    learning_rate: float
    learning_step: float
    epsilon: float
    elitist_probability: float
    mutation_probability: float
    mutation_rate: float
    constant_threshold: float
    prune_threshold: float
    min_constant: float
    max_constant: float

    @classmethod
    def of(cls, parameters: PipeParameters) -> Rules:
        return cls(*(getattr(parameters, name) for name in cls._fields))


class Tables(NamedTuple):
    """Primitives number the inputs, then the constant, then the functions."""

    probabilities: Floats  # by node and primitive
    nodes: NDArray[np.void]
    used: Indexes  # one number: how many nodes have been taken
    primitives: Genomes
    first_of_op: Indexes  # by opcode, its first primitive
    rules: Rules

    @property
    def room(self) -> int:
        return len(self.nodes) - int(self.used[0])


def new_tables(opcodes: Indexes, input_count: int, parameters: PipeParameters, constant: float) -> Tables:
    terminals = [*((INPUT, column, 0.0) for column in range(input_count)), (CONSTANT, 0, 0.0)]
    primitives = np.array([*terminals, *((op, 0, 0.0) for op in opcodes)], NODE)
    share = parameters.terminal_probability
    blank = np.repeat([share / len(terminals), (1 - share) / len(opcodes)], [len(terminals), len(opcodes)])
    first_of_op, nodes = np.zeros(len(ARITY), np.int64), np.zeros(ROOT + 1, _TABLE)
    first_of_op[primitives["op"][input_count:]] = np.arange(input_count, len(primitives))
    nodes["constant"] = constant
    used = np.array([len(nodes)])
    return Tables(np.array([blank, blank]), nodes, used, primitives, first_of_op, Rules.of(parameters))


def with_content(tables: Tables, chances: Floats, tree: NDArray[np.void]) -> Tables:
    """The nodes must be in level order, as `with_room` leaves them."""
    children = tree["children"]
    parents, sides = np.nonzero(children)
    is_tree = np.array_equal(children[parents, sides], np.arange(ROOT + 1, len(tree)))
    if not (
        is_tree
        and len(chances) == len(tree) > ROOT
        and (parents >= ROOT).all()
        and (parents < children[parents, sides]).all()
        and ((chances >= 0) & (chances <= 1)).all()
    ):
        raise ValueError("PIPE's tables are not valid")
    return tables._replace(probabilities=chances, nodes=tree, used=np.array([len(tree)]))


def with_room(tables: Tables, room: int) -> Tables:
    """A copy without the pruned nodes, in level order."""
    levels = [np.array([BLANK]), np.array([ROOT])]
    while len(levels[-1]):
        children = tables.nodes["children"][levels[-1]].ravel()
        levels.append(children[children != BLANK])
    kept = np.concatenate(levels)
    numbers = np.zeros(len(tables.nodes), np.int64)
    numbers[kept] = np.arange(len(kept))
    probabilities, nodes = (
        np.empty((len(kept) + room, len(tables.primitives))),
        np.zeros(len(kept) + room, _TABLE),
    )
    probabilities[: len(kept)], nodes[: len(kept)] = tables.probabilities[kept], tables.nodes[kept]
    nodes["children"] = numbers[nodes["children"]]
    return tables._replace(probabilities=probabilities, nodes=nodes, used=np.array([len(kept)]))


@subroutine
def sample(tables: Tables, tree: Genomes, pending: Indexes, creates_nodes: bool, stream: Stream) -> int:
    """Write a program in prefix order and return its length. Where the room ends, terminals are drawn."""
    pending[0], depth, length = ROOT, 1, 0
    while depth:
        depth -= 1
        node = pending[depth]
        has_room = length + depth + len(tables.nodes[node].children) < len(tree)
        choices = len(tables.primitives) if has_room else tables.first_of_op[CONSTANT] + 1
        primitive = _draw(tables.probabilities[node, :choices], has_room, stream)
        op, column = tables.primitives[primitive].op, tables.primitives[primitive].column
        set_symbol(
            tree[length], op, column, _constant(tables, node, primitive, stream) if op == CONSTANT else 0.0
        )
        depth, length = push_children(tables, node, op, pending, depth, creates_nodes, stream), length + 1
    return length


@helper
def push_children(
    tables: Tables, node: int, op: int, pending: Indexes, depth: int, creates_nodes: bool, stream: Stream
) -> int:
    children = tables.nodes[node].children
    for side in range(ARITY[op] - 1, -1, -1):
        if creates_nodes and children[side] == BLANK:
            children[side] = _new_node(tables, stream)
        pending[depth] = children[side]
        depth += 1
    return depth


@helper
def _new_node(tables: Tables, stream: Stream) -> int:
    node = int(tables.used[0])
    tables.used[0] += 1
    for primitive in range(len(tables.primitives)):
        tables.probabilities[node, primitive] = tables.probabilities[BLANK, primitive]
    tables.nodes[node].constant = _new_constant(tables, stream)
    return node


@helper
def _draw(probabilities: Floats, sum_to_one: bool, stream: Stream) -> int:
    point = uniform(stream) * (1.0 if sum_to_one else probabilities.sum())
    for primitive in range(len(probabilities) - 1):
        point -= probabilities[primitive]
        if point < 0:
            return primitive
    return len(probabilities) - 1


@helper
def _constant(tables: Tables, node: int, primitive: int, stream: Stream) -> float:
    is_learnt = node != BLANK and tables.probabilities[node, primitive] > tables.rules.constant_threshold
    return float(tables.nodes[node].constant) if is_learnt else _new_constant(tables, stream)


@helper
def _new_constant(tables: Tables, stream: Stream) -> float:
    return between(stream, tables.rules.min_constant, tables.rules.max_constant)
