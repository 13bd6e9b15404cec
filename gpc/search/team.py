"""The strands of one search, and how they share its effort."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from gpc.codegen.floats import FLOAT64, float_format
from gpc.codegen.ir import Indexes, Programs, allocate, concatenate, used_columns
from gpc.search.budget import Budget
from gpc.search.evolution import Evolution
from gpc.search.hunt import MOST_INPUTS, Hunt
from gpc.search.linear_drafts import linear_drafts
from gpc.search.lookout import Lookout, Shares
from gpc.search.state import State, new_seed, require
from gpc.search.strand import Order, Strand
from gpc.search.task import Task

_FIRST_LOOK, _LOOK_RATIO = 0.15, 1.5  # when to think again, in seconds of effort
_OPENING_SECONDS = 0.05  # in which the hunt gets as much as evolution
_LAWLIKE = 0.06  # an error below this share of the target's deviation
_WORTH_A_HUNT = 0.25  # likewise, for a hunt among some of many inputs
_LEVEL = 1.05  # losses within this factor count as alike
_HUNT_SOLVED, _HUNT_AHEAD, _HUNT_BEHIND, _HUNT_HOPELESS = 3.0, 1.5, 0.7, 0.08  # shares beside evolution's 1


class Team:
    def __init__(self, task: Task, generator: np.random.Generator) -> None:
        self.task, self.generator = task, generator
        self.evolution, self._lookout = Evolution(task, task.first_form, generator), Lookout(task, generator)
        self._is_wide = len(task.units.columns) > MOST_INPUTS
        self.hunt = Hunt(task, new_seed(generator)) if Hunt.suits(task) and not self._is_wide else None
        self._retired: list[Strand] = []
        self._next_look = _FIRST_LOOK

    @property
    def strands(self) -> list[Strand]:
        return [*self._retired, self.evolution, *filter(None, [self.hunt]), *self._lookout.strands]

    def drafts(self) -> Programs:
        found = [strand.drafts() for strand in self.strands if not strand.archive.is_empty]
        return concatenate([*found, self._linear_drafts()] if self.evolution.breeder.guide else found)

    def _linear_drafts(self) -> Programs:
        sample, units = self.task.sample, self.task.units
        return units.on_user_inputs(
            linear_drafts(replace(units.for_search(sample), y=sample.y), self.task.settings.max_size)
        )

    def orders(self, budget: Budget) -> Iterator[Order]:
        """For an epoch. The strand that is furthest behind its share goes next."""
        for strand in self.strands:
            strand.forget()
        turns: dict[Strand, float] = {}
        while True:
            shares = self._shares()
            now = min((turns[strand] for strand in shares if strand in turns), default=0.0)
            turns = {strand: turns.get(strand, now) for strand in shares}
            strand = min(turns, key=turns.__getitem__)
            if not (size := budget.issue(strand.seconds_each, strand.effort)):
                return
            strand.effort += size * strand.seconds_each
            turns[strand] += size * strand.seconds_each / shares[strand]
            yield strand, size

    def state(self) -> State:
        return {
            "evolution": self.evolution.state(),
            "hunt": self.hunt and self.hunt.state(),
            "retired": [strand.state() for strand in self._retired],
            "lookout": self._lookout.state(),
            "next_look": self._next_look,
        }

    def restore(self, state: State) -> None:
        self.evolution = self._restored_evolution(state["evolution"])
        self.hunt = self._restored_hunt(state["hunt"]) if state["hunt"] else None
        self._retired = [
            self._restored_evolution(each) if "form" in each else self._restored_hunt(each)
            for each in state["retired"]
        ]
        self._lookout.restore(state["lookout"])
        self._next_look = float(state["next_look"])

    def _restored_evolution(self, state: State) -> Evolution:
        evolution = Evolution(
            replace(self.task, starts=allocate(0, 0, 0)), float_format(state["form"]), self.generator
        )
        evolution.restore(state)
        return evolution

    def _restored_hunt(self, state: State) -> Hunt:
        require(0 < len(state["columns"]) <= MOST_INPUTS, "a hunt")
        hunt = self._new_hunt(np.array(state["columns"], np.int64), int(state["seed"]))
        hunt.restore(state)
        return hunt

    def share_news(self, strand: Strand, formula: Programs) -> None:
        if self.hunt and strand is not self.hunt and self._is_lawlike:
            self.hunt.adopt(formula, self.generator)
        if strand is not self.evolution:
            self.evolution.adopt(formula, self.generator)

    def go_past(self, strand: Strand) -> None:
        """It has met its own goal, but not the task's."""
        if strand is self.evolution and self.evolution.lacks_digits:
            self._retired.append(strand)
            self.evolution = Evolution(self.task, FLOAT64, self.generator)
        strand.is_stuck = True

    def think_again(self, best: Programs) -> None:
        """Now and then, once there is a formula so good that a law may lie behind it."""
        effort = self._lookout.dropped_effort + sum(strand.effort for strand in self.strands)
        if effort < self._next_look or self._relative_error > _WORTH_A_HUNT or not Hunt.suits(self.task):
            return
        if self._is_wide:
            self._hunt_among_inputs_of(best)
        if self._is_lawlike:
            self._lookout.look(best, self._relative_error, effort)
        if self._is_wide or self._is_lawlike:
            self._next_look = _LOOK_RATIO * effort

    def _hunt_among_inputs_of(self, best: Programs) -> None:
        columns = used_columns(best)
        if 0 < len(columns) <= MOST_INPUTS and not (
            self.hunt and set(columns) <= set(self.hunt.units.columns)
        ):
            self._retired += filter(None, [self.hunt])
            self.hunt = self._new_hunt(columns, new_seed(self.generator))

    def _new_hunt(self, columns: Indexes, seed: int) -> Hunt:
        return Hunt(replace(self.task, units=self.task.units.only(columns)), seed)

    def _shares(self) -> Shares:
        if self.hunt is None:
            return {self.evolution: 1.0}
        if self.hunt.best_loss <= self.task.exact_loss:  # what is left is to tidy up
            return {self.evolution: 1.0, self.hunt: _HUNT_SOLVED}
        helpers = {strand: share for strand, share in self._lookout.in_use.items() if not strand.is_stuck}
        return {self.evolution: 1.0, self.hunt: self._hunt_share(self.hunt), **helpers}

    def _hunt_share(self, hunt: Hunt) -> float:
        if hunt.effort < _OPENING_SECONDS:
            return 1.0
        if self._is_lawlike:
            return _HUNT_AHEAD if hunt.best_loss <= _LEVEL * self.evolution.best_loss else _HUNT_BEHIND
        return _HUNT_BEHIND if hunt.best_loss < self.evolution.best_loss else _HUNT_HOPELESS

    @property
    def _is_lawlike(self) -> bool:
        return self._relative_error < _LAWLIKE

    @property
    def _relative_error(self) -> float:
        return self.task.relative_error(min(strand.best_loss for strand in self.strands))
