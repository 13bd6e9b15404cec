"""Salustowicz and Schmidhuber's loop: sample a few programs, and let the tables learn from the best."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gpc.classic.algorithm import Algorithm, Problem
from gpc.classic.ledger import Ledger, count_individual, enter, goes_on, stream_of, tally_of
from gpc.codegen.ir import Indexes
from gpc.codegen.kernels import helper, kernel
from gpc.codegen.operators import OPCODES
from gpc.codegen.passes.writing import copy
from gpc.genomes import Prefix
from gpc.representations.parameters import PipeParameters
from gpc.representations.pipe_learning import Path, learn
from gpc.representations.pipe_tables import Tables, new_tables, sample, with_room
from gpc.representations.protocol import Genomes
from gpc.representations.randomness import chance
from gpc.representations.tree import lower_tree, new_stack
from gpc.representations.tree_edits import NODE
from gpc.runtime.gauge import loss_in
from gpc.runtime.losses import SUMMED_ERROR
from gpc.runtime.memo import Memo, recall
from gpc.search.history import is_better

_NEWEST, _BEST, _ELITE = _KEPT = range(3)  # `_BEST` is of this generation
_SCORE = np.dtype([("error", "f8"), ("size", "i8")])
_PROGRAMS_OF_ROOM = 8


class _World(NamedTuple):
    ledger: Ledger
    trees: Genomes
    scores: NDArray[np.void]
    memo: Memo
    path: Path
    stack: Indexes


class Pipe(Algorithm[Prefix]):
    def __init__(self, problem: Problem, parameters: PipeParameters, seed: Any) -> None:
        super().__init__(problem, seed, parameters.population, parameters.precision)
        opcodes, longest = np.array([OPCODES[name] for name in problem.operators]), parameters.max_length
        constant = self.generator.uniform(parameters.min_constant, parameters.max_constant)
        self.tables = new_tables(opcodes, len(problem.data.inputs), parameters, constant)
        self._open_meter(SUMMED_ERROR, opcodes, longest)
        kept = np.zeros((len(_KEPT), longest), NODE), np.array([(math.inf, 0)] * len(_KEPT), _SCORE)
        self._world = _World(
            self.ledger, *kept, Memo.of(self._meter.gauge), Path.of(longest), new_stack(longest)
        )

    @property
    def least_error(self) -> float:
        return float(self._world.scores["error"][_ELITE])

    def _advance(self) -> None:
        longest = len(self._world.memo.code)
        if self.tables.room < longest:
            self.tables = with_room(self.tables, _PROGRAMS_OF_ROOM * longest + len(self.tables.nodes) // 2)
        _advance(self._world, self.tables)

    def _genome_of(self, member: int) -> Prefix:
        """Only the elite is kept, and no member is better."""
        tree = self._world.trees[_ELITE, : self._world.scores["size"][_ELITE]]
        return Prefix.of_nodes(tree, self.problem.data.inputs)


@kernel
def _advance(world: _World, tables: Tables) -> None:
    ledger, tally, stream = world.ledger, tally_of(world.ledger), stream_of(world.ledger)
    while goes_on(ledger) and tables.used[0] + len(world.memo.code) <= len(tables.nodes):
        teacher = _BEST
        if tally.place == 0 and chance(stream, tables.rules.elitist_probability):
            teacher = _ELITE
        else:
            _try_program(world, tables)
        if tally.place == 0:
            error, least = world.scores[teacher].error, world.scores[_ELITE].error
            learn(tables, world.trees[teacher], error, least, teacher == _BEST, world.path, stream)
            world.scores[_BEST].error = math.inf


@helper
def _try_program(world: _World, tables: Tables) -> None:
    ledger, tally, tree = world.ledger, tally_of(world.ledger), world.trees[_NEWEST]
    size = sample(tables, tree, world.path.pending, True, stream_of(ledger))
    recall(world.memo, lower_tree(tree, world.stack, world.memo.code))
    error = loss_in(world.memo.totals, 0)
    for kept in (_BEST, _ELITE):
        score = world.scores[kept]
        if is_better(error, size, score.error, score.size):
            score.error, score.size = error, copy(tree[:size], world.trees[kept])
    enter(ledger, tally.place, error, size)
    count_individual(ledger, len(ledger.errors))
    if tally.place == 0:
        record, elite = ledger.history[tally.recorded - 1], world.scores[_ELITE]
        record.best_fitness, record.best_size = elite.error, elite.size
