"""MEP's two loops: libmep's steady state, and the generational one of the first paper."""

from typing import Any, NamedTuple

import numpy as np

from gpc.classic.algorithm import Algorithm, Problem
from gpc.classic.ledger import (
    Ledger,
    count_individual,
    extreme,
    goes_on,
    stream_of,
    tally_of,
    tournament,
)
from gpc.classic.mep_edits import CUTS, Rules, cross, draw_chromosome, draw_input, lower_chromosome, mutate
from gpc.codegen.ir import INSTRUCTION, Code, Flags, Floats, Indexes
from gpc.codegen.kernels import helper, kernel, subroutine
from gpc.codegen.operators import DIV, OPCODES
from gpc.codegen.passes.writing import copy
from gpc.genomes import Listing
from gpc.representations.mep import mark_needed
from gpc.representations.parameters import MepParameters
from gpc.representations.protocol import Genomes
from gpc.representations.randomness import below, chance
from gpc.runtime.gauge import loss_in
from gpc.runtime.losses import NEAR_ZEROS_TERM, SUMMED_ERROR_AND_ZEROS
from gpc.runtime.memo import Memo, recall

_PAIR = 2


class _Group(NamedTuple):
    chromosomes: Genomes
    errors: Floats
    sizes: Indexes  # the genes that the best gene needs
    outputs: Indexes  # the best gene

    @classmethod
    def of(cls, errors: Floats, sizes: Indexes, width: int) -> _Group:
        return cls(
            np.zeros((len(errors), width), INSTRUCTION), errors, sizes, np.zeros(len(errors), np.int64)
        )

    @classmethod
    def empty(cls, count: int, width: int) -> _Group:
        return cls.of(np.zeros(count), np.zeros(count, np.int64), width)


class _World(NamedTuple):
    ledger: Ledger
    members: _Group  # one subpopulation after another
    parents: _Group  # for the generational loop: the subpopulation as it was
    children: _Group
    is_steady: bool
    rules: Rules
    memo: Memo
    is_stale: Flags
    marks: Indexes


class Mep(Algorithm[Listing]):
    def __init__(self, problem: Problem, parameters: MepParameters, seed: Any) -> None:
        super().__init__(
            problem, seed, parameters.population * parameters.subpopulations, parameters.precision
        )
        opcodes, genes = np.array([OPCODES[name] for name in problem.operators]), parameters.genes
        given = opcodes, len(problem.data.inputs), CUTS.index(parameters.cuts)
        width = genes + parameters.constants
        self._open_meter(SUMMED_ERROR_AND_ZEROS, opcodes, genes, genes)
        self._world = _World(
            self.ledger,
            _Group.of(self.ledger.errors, self.ledger.sizes, width),
            _Group.empty(parameters.population, width),
            _Group.empty(_PAIR, width),
            parameters.loop == "steady",
            Rules(*given, *(getattr(parameters, name) for name in Rules._fields[len(given) :])),
            Memo.of(self._meter.gauge),
            np.zeros(genes, np.bool_),
            np.zeros(genes, np.int64),
        )

    def _advance(self) -> None:
        _advance(self._world)

    def _genome_of(self, member: int) -> Listing:
        members, code = self._world.members, np.empty_like(self._world.memo.code)
        _lower(members.chromosomes[member], code)
        return Listing.of_code(code, self.problem.data.inputs, int(members.outputs[member]))


@kernel
def _lower(chromosome: Code, code: Code) -> None:
    lower_chromosome(chromosome, len(code), code)


@kernel
def _advance(world: _World) -> None:
    ledger, tally, population = world.ledger, tally_of(world.ledger), len(world.parents.errors)
    while goes_on(ledger):
        turn = tally.place % population
        first, child = tally.place - turn, turn % _PAIR
        if tally.generation == 0:
            draw_chromosome(world.children.chromosomes[child], world.rules, stream_of(ledger))
        elif child == 0:
            _breed_pair(world, first, turn)
        _score(world, child)
        _place_child(world, first, turn)
        if tally.place == len(ledger.errors) - 1 and tally.generation > 0 and first > 0:
            _migrate(world)
        count_individual(ledger, len(ledger.errors))


@helper
def _breed_pair(world: _World, first: int, turn: int) -> None:
    population, stream, children = (
        len(world.parents.errors),
        stream_of(world.ledger),
        world.children.chromosomes,
    )
    if turn == 0 and not world.is_steady:
        for member in range(population):
            _copy(world.members, first + member, world.parents, member)
    pool, start = (world.members, first) if world.is_steady else (world.parents, 0)
    for child in range(_PAIR):
        copy(
            pool.chromosomes[start + tournament(pool.errors[start : start + population], 2, stream)],
            children[child],
        )
    if chance(stream, world.rules.crossover):
        cross(children[0], children[1], world.rules, stream)
    for child in range(_PAIR):
        mutate(children[child], world.rules, stream)


@helper
def _place_child(world: _World, first: int, turn: int) -> None:
    child, population = turn % _PAIR, len(world.parents.errors)
    if tally_of(world.ledger).generation == 0:
        _copy(world.children, child, world.members, first + turn)
    elif not world.is_steady:
        member = first + turn
        if not _is_elite(world.parents.errors, turn):
            _copy(world.children, child, world.members, member)
    elif child == _PAIR - 1 or turn == population - 1:
        _replace_worst(world.children, extreme(world.children.errors[: child + 1]), world, first)


@helper
def _is_elite(errors: Floats, member: int) -> bool:
    """As `extreme(errors) == member`, but it seldom looks at many."""
    for other in range(len(errors)):
        if errors[other] < errors[member] or (errors[other] == errors[member] and other > member):
            return False
    return True


@helper
def _migrate(world: _World) -> None:
    population, count = len(world.parents.errors), len(world.members.errors)
    for first in range(0, count, population):
        migrant = first + below(stream_of(world.ledger), population)
        _replace_worst(world.members, migrant, world, (first + population) % count)


@subroutine
def _replace_worst(source: _Group, newcomer: int, world: _World, first: int) -> None:
    worst = first + extreme(world.members.errors[first : first + len(world.parents.errors)], -1.0)
    if source.errors[newcomer] < world.members.errors[worst]:
        _copy(source, newcomer, world.members, worst)


@subroutine
def _copy(source: _Group, member: int, target: _Group, place: int) -> None:
    copy(source.chromosomes[member], target.chromosomes[place])
    target.errors[place], target.sizes[place] = source.errors[member], source.sizes[member]
    target.outputs[place] = source.outputs[member]


@helper
def _score(world: _World, child: int) -> None:
    memo, children, is_settled = world.memo, world.children, False
    while not is_settled:
        lower_chromosome(children.chromosomes[child], len(memo.code), memo.code)
        recall(memo, len(memo.code))
        is_settled = not _repair_divisions(world, children.chromosomes[child])
    best = 0
    for gene in range(len(memo.code)):
        best = gene if loss_in(memo.totals, gene) < loss_in(memo.totals, best) else best
    children.errors[child], children.outputs[child] = loss_in(memo.totals, best), best
    children.sizes[child] = mark_needed(memo.code, best, world.marks)


@helper
def _repair_divisions(world: _World, chromosome: Code) -> bool:
    """A division by nearly zero becomes an input. Whatever depends on it is judged on the next pass."""
    code, is_stale, has_changed = world.memo.code, world.is_stale, False
    for gene in range(len(code)):
        is_stale[gene] = False
        left, right = code[gene].left, code[gene].right
        is_faulty = (
            code[gene].op == DIV and not is_stale[right] and world.memo.totals[right, NEAR_ZEROS_TERM] > 0
        )
        is_stale[gene] = is_faulty or is_stale[left] or is_stale[right]
        if is_faulty:
            draw_input(chromosome[gene], world.rules, stream_of(world.ledger))
            has_changed = True
    return has_changed
