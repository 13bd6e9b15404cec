"""The strand that evolves a representation's genomes."""

import math
from dataclasses import replace

import numpy as np

from gpc.codegen.floats import FLOAT32, FloatFormat
from gpc.codegen.ir import Programs
from gpc.codegen.passes.inlining import inline
from gpc.representations.catalogue import open_representation
from gpc.representations.primitives import Function, Primitives
from gpc.representations.randomness import new_streams
from gpc.representations.tree import Trees, trees_of
from gpc.runtime.choice import for_population
from gpc.runtime.dataset import Dataset
from gpc.runtime.poles import as_columns, widened_box
from gpc.search.archive import ISLANDS, Archive, Candidates, Entries
from gpc.search.breeding import Breeder
from gpc.search.budget import estimated_seconds
from gpc.search.guidance import Guide
from gpc.search.rules import Rules
from gpc.search.scaling import bare_formulas, scaled, scaled_in_every_way
from gpc.search.screening import Origins
from gpc.search.state import State, array_like, packed, require
from gpc.search.strand import Strand
from gpc.search.task import Task

_EXACT_EPSILONS = 8  # a loss within this many roundings of the target leaves nothing to find
_SCALING_NODES, _SMALL = 3, 24  # of the four nodes, simplifying tends to save one
_FIRST_TREES = 64  # random ones beside starting formulas, so that a poor start costs nothing
_GUIDED_COST = 48.0  # of a guided child, where a plain tree costs one


def _room(max_size: int) -> int:
    """For a genome. A large one will need a scale and an offset; a small law often does without."""
    return max(max_size - _SCALING_NODES, min(max_size, _SMALL))


class Evolution(Strand):
    breeder: Breeder

    def __init__(self, task: Task, form: FloatFormat, generator: np.random.Generator) -> None:
        settings, self.units, self.to_user = task.settings, task.units, task.to_user
        rows, self.loss_scale = (
            self.units.for_search(task.sample),
            1.0 if task.loss.is_relative else self.units.target_scale,
        )
        data = Dataset(rows.X, rows.y, rows.weights, task.loss.in_units_of(self.loss_scale), form)
        wanted, floor = task.goal / self.loss_scale / data.unit, _EXACT_EPSILONS * form.epsilon
        self.lacks_digits = form == FLOAT32 and wanted < floor  # to tell a formula that meets the goal
        will_fit, self.row = settings.fit_iterations > 0, task.sample.X[0]
        self.macros = settings.macros()
        operators: list[Function] = [*settings.operator_names(), *self.macros.names]
        primitives = Primitives.of(
            operators, len(self.units.columns), _room(int(settings.max_size)), will_fit
        )
        representation = open_representation(
            settings.representation, primitives, operators, settings.resolved_parameters()
        )
        rules = Rules.of(settings, as_columns(widened_box(rows.X), form), task.backend)
        is_guided = task.has_extras and primitives.has_weighted_sums
        guide = Guide(primitives, data, task.backend, rules) if is_guided else None
        goal = min(max(wanted, floor), 1e9) ** task.loss.power
        cost = representation.relative_cost + (_GUIDED_COST * guide.share if guide else 0)
        super().__init__(
            Breeder(representation, data, task.backend, rules, settings.fit_iterations, goal, guide),
            Archive(rules.most_price, representation.create(new_streams(generator, 1))),
            estimated_seconds(
                for_population(settings.backend), data.row_count, cost, settings.fit_iterations
            ),
        )
        if isinstance(representation, Trees) and len(task.starts.outputs):
            self.absorb([self.breeder.breed(self.archive, new_streams(generator, _FIRST_TREES))], generator)
            self.adopt(task.starts, generator)

    def state(self) -> State:
        learned = {name: packed(array) for name, array in self.breeder.representation.state().items()}
        return super().state() | {"form": self.breeder.data.form.name, "learned": learned}

    def restore(self, state: State) -> None:
        super().restore(state)
        representation, (genomes, entries) = self.breeder.representation, self.archive.everyone()
        examples = representation.state().items()
        representation.restore(
            {name: array_like(example, state["learned"][name]) for name, example in examples}
        )
        require(representation.accepts(genomes), "a genome")
        lengths = np.diff(representation.lower(genomes).starts) if len(genomes) else 0
        require(((entries["value"] >= 0) & (entries["value"] < lengths)).all(), "a genome's output")

    def forget(self) -> None:
        if guide := self.breeder.guide:
            self.breeder = replace(self.breeder, guide=replace(guide, stock=None))

    def prepare(self, generator: np.random.Generator) -> None:
        if self.breeder.guide and not self.breeder.guide.stock and not self.archive.is_empty:
            self.breeder = self.breeder.after(self.archive, [], generator)

    def formulas(self, candidates: Candidates) -> Programs:
        return self.to_user(scaled(*self._in_user_units(candidates)))

    def drafts(self) -> Programs:
        return self.to_user(scaled_in_every_way(*self._in_user_units(self.archive.best_of_each_size())))

    def losses(self, entries: Entries) -> np.ndarray:
        return self.breeder.data.in_target_units(entries["loss"]) * self.loss_scale

    def adopt(self, formulas: Programs, generator: np.random.Generator) -> None:
        """Take in formulas as trees, on every island."""
        called = self.macros.with_calls(self.units.on_search_inputs(formulas, self.row))
        trees = trees_of(called, self.archive.genomes.shape[1])
        trees = np.repeat(trees, ISLANDS, axis=0)
        islands, streams = np.arange(len(trees)) % ISLANDS, new_streams(generator, len(trees))
        origins = Origins(islands, np.full(len(trees), math.inf), streams)
        self.absorb([self.breeder.assess(trees, origins, self.archive)], generator)

    def _in_user_units(self, candidates: Candidates) -> tuple[Programs, Entries]:
        entries = candidates.entries.copy()
        entries["scale"] *= self.units.target_scale
        entries["offset"] = entries["offset"] * self.units.target_scale + self.units.target_centre
        bare = inline(bare_formulas(candidates, self.breeder.representation), self.macros).programs
        return self.units.on_user_inputs(bare), entries
