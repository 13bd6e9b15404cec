"""PIPE in the shared search: children have no parents, and the tables learn from each generation."""

from __future__ import annotations

import copy
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gpc.codegen.ir import Indexes
from gpc.codegen.kernels import kernel
from gpc.codegen.macros import NO_MACROS, Macros
from gpc.codegen.names import quote
from gpc.codegen.operators import BY_OPCODE, INPUT
from gpc.representations.parameters import PipeParameters
from gpc.representations.pipe_learning import Path, learn
from gpc.representations.pipe_tables import BLANK, ROOT, Tables, new_tables, sample, with_content, with_room
from gpc.representations.primitives import Primitives
from gpc.representations.protocol import Genomes, Learner, Parents, Scored
from gpc.representations.randomness import Streams, new_streams
from gpc.representations.tree import Trees
from gpc.representations.tree_edits import NODE


@dataclass(frozen=True)
class Table:
    probabilities: dict[str, float]  # by operator or input; "?" is the constant
    constant: float


def learned_tables(
    tables: Tables, inputs: Sequence[str], macros: Macros = NO_MACROS
) -> dict[tuple[int, ...], Table]:
    """By path: `()` is the root, and `(0, 1)` the second operand of its first operand."""
    names = [
        BY_OPCODE[op].name
        if op in BY_OPCODE
        else quote(inputs[column])
        if op == INPUT
        else macros.names.get(op, "?")
        for op, column, _ in tables.primitives.tolist()
    ]
    names = [f"`{name}`" if name in names[place + 1 :] else name for place, name in enumerate(names)]
    nodes: list[tuple[tuple[int, ...], int]] = [((), ROOT)]
    result = {}
    for path, node in nodes:
        children, constant = tables.nodes[node].tolist()
        result[path] = Table(dict(zip(names, tables.probabilities[node].tolist(), strict=True)), constant)
        nodes += [((*path, side), child) for side, child in enumerate(children) if child != BLANK]
    return result


class SampledTrees(Trees, Learner):
    def __init__(self, primitives: Primitives, parameters: PipeParameters) -> None:
        super().__init__(primitives)
        opcodes = np.concatenate([primitives.binary, primitives.unary])
        self.tables = new_tables(opcodes, primitives.input_count, parameters, parameters.max_constant)

    def create(self, streams: Streams) -> Genomes:
        trees = np.zeros((len(streams), self.primitives.max_size), NODE)
        _sample_each(self.tables, streams, Path.of(self.primitives.max_size).pending, trees)
        return trees

    def vary(self, parents: Parents, streams: Streams) -> Genomes:
        return self.create(streams)

    def state(self) -> dict[str, NDArray[Any]]:
        tables = with_room(self.tables, 0)
        return {"probabilities": tables.probabilities, "nodes": tables.nodes}

    def restore(self, state: dict[str, NDArray[Any]]) -> None:
        self.tables = with_content(self.tables, state["probabilities"], state["nodes"])

    def after(self, children: Scored, population: Scored, generator: np.random.Generator) -> SampledTrees:
        is_elitist = len(children.losses) == 0 or generator.random() < self.tables.rules.elitist_probability
        genomes, losses = population if is_elitist else children
        best, least = np.argmin(losses), min(population.losses.min(), losses.min())
        taught = copy.copy(self)
        taught.tables, path = with_room(self.tables, genomes.shape[1]), Path.of(genomes.shape[1])
        _learn(
            taught.tables, genomes[best], losses[best], least, not is_elitist, path, new_streams(generator, 1)
        )
        return taught


@kernel
def _sample_each(tables: Tables, streams: Streams, pending: Indexes, trees: Genomes) -> None:
    for index in range(len(trees)):
        sample(tables, trees[index], pending, False, streams[index])


@kernel
def _learn(
    tables: Tables,
    tree: Genomes,
    error: float,
    elite_error: float,
    mutates: bool,
    path: Path,
    streams: Streams,
) -> None:
    learn(tables, tree, error, elite_error, mutates, path, streams[0])
