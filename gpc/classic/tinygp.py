"""TinyGP's steady-state loop. Programs bloat, so they lie end to end in an arena, mostly a byte a node."""

from typing import Any, NamedTuple

import numpy as np

from gpc.classic.algorithm import Algorithm, Problem
from gpc.classic.ledger import Ledger, count_individual, enter, goes_on, stream_of, tally_of, tournament
from gpc.classic.tinygp_edits import Alphabet, Symbols, append, cross, grow, lower_program, mutate
from gpc.codegen.ir import Indexes
from gpc.codegen.kernels import helper, kernel, view_helper
from gpc.codegen.operators import ARITY, CONSTANT, INPUT, OPCODES
from gpc.genomes import Prefix
from gpc.representations.parameters import TreeParameters
from gpc.representations.randomness import chance
from gpc.representations.tree import new_stack
from gpc.representations.tree_edits import NODE
from gpc.runtime.gauge import Gauge, loss_in, measure_last
from gpc.runtime.losses import SUMMED_ERROR

_LEAST_FREE, _FREE_SHARE = 1 << 24, 0.5  # after tidying, the arena has this much room


class _World(NamedTuple):
    ledger: Ledger
    starts: Indexes  # of each member in the arena
    alphabet: Alphabet
    depth: int
    entrants: int
    crossover: float
    mutation: float
    gauge: Gauge
    stack: Indexes


class TinyGp(Algorithm[Prefix]):
    def __init__(self, problem: Problem, parameters: TreeParameters, seed: Any) -> None:
        super().__init__(problem, seed, parameters.population, parameters.precision)
        opcodes = [OPCODES[name] for name in problem.operators]
        constants = self.generator.uniform(
            parameters.min_constant, parameters.max_constant, parameters.constants
        )
        terminals = [(INPUT, column, 0.0) for column in range(len(problem.data.inputs))]
        terminals += [(CONSTANT, 0, constant) for constant in constants]
        nodes = np.array([*terminals, *((op, 0, 0.0) for op in opcodes)], NODE)
        self._open_meter(SUMMED_ERROR, opcodes, parameters.max_length)
        self._arena, self._used = np.zeros(0, np.min_scalar_type(len(nodes) - 1)), 0
        self._world = _World(
            self.ledger,
            np.zeros(parameters.population, np.int64),
            Alphabet.of(nodes, ARITY[nodes["op"]]),
            parameters.depth,
            parameters.tournament,
            parameters.crossover,
            parameters.mutation,
            self._meter.gauge,
            new_stack(parameters.max_length),
        )
        self.nodes_evaluated = 0

    def _advance(self) -> None:
        max_length = len(self._world.gauge.code)
        if self._used + max_length > len(self._arena):
            self._used = _compact(
                self._arena, self._world.starts, self.ledger.sizes, np.argsort(self._world.starts)
            )
            free = max(int(self._used * _FREE_SHARE), _LEAST_FREE, max_length)
            self._arena.resize(
                self._used + free, refcheck=False
            )  # in place, where a copy would double the peak
        before, self._used = self._used, _advance(self._world, self._arena, self._used)
        self.nodes_evaluated += self._used - before

    def _genome_of(self, member: int) -> Prefix:
        program = _program(self._world, self._arena, member)
        return Prefix.of_nodes(self._world.alphabet.nodes[program], self.problem.data.inputs)


@kernel
def _advance(world: _World, arena: Symbols, used: int) -> int:
    ledger, tally, max_length = world.ledger, tally_of(world.ledger), len(world.gauge.code)
    while goes_on(ledger) and used + max_length <= len(arena):
        room = arena[used : used + max_length]
        length = _make_child(world, arena, room)
        member = (
            tournament(ledger.errors, world.entrants, stream_of(ledger), -1.0)
            if tally.generation
            else tally.place
        )
        lower_program(room[:length], world.alphabet, world.stack, world.gauge.code)
        measure_last(world.gauge, length)
        enter(ledger, member, loss_in(world.gauge.totals, 0), length)
        world.starts[member], used = used, used + length
        count_individual(ledger, len(world.starts))
    return used


@helper
def _make_child(world: _World, arena: Symbols, room: Symbols) -> int:
    errors, stream = world.ledger.errors, stream_of(world.ledger)
    if tally_of(world.ledger).generation == 0:
        length = 0
        while length == 0:
            length = grow(room, world.depth, world.alphabet, world.stack, stream)
        return length
    mother = _program(world, arena, tournament(errors, world.entrants, stream))
    if chance(stream, world.crossover):
        father = _program(world, arena, tournament(errors, world.entrants, stream))
        return cross(mother, father, room, world.alphabet, stream)
    return mutate(mother, room, world.mutation, world.alphabet, stream)


@view_helper
def _program(world: _World, arena: Symbols, member: int) -> Symbols:
    return arena[world.starts[member] : world.starts[member] + world.ledger.sizes[member]]


@kernel
def _compact(arena: Symbols, starts: Indexes, sizes: Indexes, order: Indexes) -> int:
    used = 0
    for member in order:
        program = arena[starts[member] : starts[member] + sizes[member]]
        starts[member], used = used, append(program, arena, used)
    return used
