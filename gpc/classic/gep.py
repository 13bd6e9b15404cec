"""Ferreira's loop, for GEP and STROGANOFF: roulette selection with one elite."""

import math
from typing import Any, NamedTuple

import numpy as np

from gpc.classic.algorithm import Algorithm, Problem
from gpc.classic.ledger import Ledger, count_individual, enter, extreme, goes_on, stream_of, tally_of
from gpc.codegen.errors import InputError
from gpc.codegen.ir import Floats, Indexes
from gpc.codegen.kernels import helper, kernel, subroutine
from gpc.codegen.passes.writing import copy
from gpc.genomes import Karva, Stroganoff
from gpc.representations.gep import functions_of, grammar_for
from gpc.representations.karva import LOCUS, Grammar, Scratch, lower_chromosome
from gpc.representations.karva_edits import Rates, draw_chromosome, exchanged_part, modify, swap
from gpc.representations.parameters import GepParameters, StroganoffParameters
from gpc.representations.protocol import Genomes
from gpc.representations.randomness import Stream, below, uniform
from gpc.runtime.gauge import loss_in
from gpc.runtime.losses import selection_range
from gpc.runtime.memo import Memo, recall

_ROUNDING_PERCENT, _ROUNDING_SHARE = 1e-7, 1e-12  # a precision of 0 still allows for rounding
_STRICT = {"div": "sdiv"}
_DRAWS_FOR_EACH_FOUNDER = 1000


class _World(NamedTuple):
    ledger: Ledger  # an error is what the fitness falls short of the ceiling
    generations: Genomes  # the even and the odd one
    grammar: Grammar
    rates: Rates
    founders: int
    ceiling: float
    memo: Memo
    scratch: Scratch
    wheel: Floats
    spare: Indexes


class Gep(Algorithm[Karva]):
    def __init__(self, problem: Problem, parameters: GepParameters, seed: Any) -> None:
        super().__init__(problem, seed, parameters.population, goal=0.0)
        self.parameters, self.functions = parameters, functions_of(parameters, problem.operators)
        strict = [_STRICT.get(name, name) for name in self.functions]
        grammar = grammar_for(parameters, strict, len(problem.data.inputs), parameters.constants)
        is_relative, layout = parameters.error == "relative", grammar.layout
        rounding = _ROUNDING_PERCENT if is_relative else _ROUNDING_SHARE * float(abs(problem.data.y).max())
        loss = selection_range(parameters.selection_range, max(parameters.precision, rounding), is_relative)
        self._open_meter(loss, grammar.opcodes, grammar.longest)
        self._world = _World(
            self.ledger,
            np.zeros((2, parameters.population, layout.genes * layout.width), LOCUS),
            grammar,
            Rates.of(parameters),
            parameters.founders,
            parameters.selection_range * len(problem.data.y),
            Memo.of(self._meter.gauge),
            Scratch.of(grammar),
            np.empty(parameters.population),
            np.empty(max(layout.width, 2 * layout.genes, parameters.population), np.int64),
        )

    def fitness(self, errors: Floats) -> Floats:
        return np.maximum(self._world.ceiling - errors, 0.0)

    @property
    def least_error(self) -> float:
        least = super().least_error
        return least if least < self._world.ceiling else math.inf

    def _advance(self) -> None:
        _advance(self._world)
        if self.generation == 0 and self.evaluations > _DRAWS_FOR_EACH_FOUNDER * self.parameters.population:
            raise InputError(
                f"too few of {self.evaluations:,} random chromosomes come within the selection range of any "
                "row; raise the parameter selection_range, or change error"
            )

    def _genome_of(self, member: int) -> Karva:
        is_under_way = self.ledger.tallies["place"][0] > 0
        loci = self._world.generations[(self.generation - (not is_under_way)) % 2, member]
        notation = Stroganoff if isinstance(self.parameters, StroganoffParameters) else Karva
        layout, inputs = self._world.grammar.layout, self.problem.data.inputs
        return notation.of_loci(loci, layout, self.functions, inputs, self.parameters.linking)


@kernel
def _advance(world: _World) -> None:
    ledger, tally = world.ledger, tally_of(world.ledger)
    while goes_on(ledger):
        members, is_first = world.generations[tally.generation % 2], tally.generation == 0
        if is_first:
            draw_chromosome(members[tally.place], world.grammar.layout, world.rates, stream_of(ledger))
        elif tally.place == 0:
            _breed(world, world.generations[1 - tally.generation % 2], members)
        length, size = lower_chromosome(
            members[tally.place], world.grammar, world.scratch, world.memo.code, world.spare
        )
        recall(world.memo, length)
        enter(ledger, tally.place, min(loss_in(world.memo.totals, 0), world.ceiling), size)
        if is_first:
            _count_founder(world)
        else:
            count_individual(ledger, len(members))


@helper
def _count_founder(world: _World) -> None:
    """Founders must each be viable. A whole population is drawn again only if none of it is."""
    ledger, tally = world.ledger, tally_of(world.ledger)
    if world.founders > 0 and ledger.errors[tally.place] == world.ceiling:
        tally.evaluations += 1
    elif tally.place == len(ledger.errors) - 1 and ledger.errors[extreme(ledger.errors)] == world.ceiling:
        tally.evaluations, tally.place = tally.evaluations + 1, 0
    else:
        count_individual(ledger, world.founders if world.founders > 0 else len(ledger.errors))


@helper
def _breed(world: _World, parents: Genomes, children: Genomes) -> None:
    errors, stream, total = world.ledger.errors, stream_of(world.ledger), 0.0
    for member in range(len(errors)):
        total += max(world.ceiling - errors[member], 0.0)
        world.wheel[member] = total
    copy(parents[extreme(errors)], children[0])
    for member in range(1, len(children)):
        copy(parents[_spin(world.wheel, stream)], children[member])
        modify(children[member], world.grammar.layout, world.rates, stream, world.spare)
    for kind in range(len(world.rates.recombination)):
        _recombine(world, kind, children[1:], stream)
    errors[:] = math.inf


@helper
def _spin(wheel: Floats, stream: Stream) -> int:
    point, first, count = uniform(stream) * wheel[-1], 0, len(wheel)
    while count > 1:
        half = count // 2
        first, count = first + half * (wheel[np.uintp(first + half - 1)] <= point), count - half
    return first


@subroutine
def _recombine(world: _World, kind: int, members: Genomes, stream: Stream) -> None:
    """The rate is the share of the members that are paired."""
    paired, order = int(world.rates.recombination[kind] * len(members) / 2 + uniform(stream)) * 2, world.spare
    for place in range(len(members) if paired else 0):
        order[place] = place
    for place in range(min(paired, len(members))):
        other = place + below(stream, len(members) - place)
        order[place], order[other] = order[other], order[place]
        if place % 2:
            first, stop = exchanged_part(kind, world.grammar.layout, stream)
            swap(members[order[place - 1], first:stop], members[order[place], first:stop])
