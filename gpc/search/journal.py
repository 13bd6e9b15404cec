"""Where the searches of one fit keep their state, so that a later fit can go on from it."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from gpc.data.arrays import TrainingData
from gpc.search.budget import renewed
from gpc.search.settings import Settings
from gpc.search.state import State

BUDGET = ("max_evaluations", "time_limit")
_ROWS_AT_ONCE = 1 << 16


class Journal:
    """A fit takes a slot for each of its searches, always in the same order. This one keeps nothing."""

    def __init__(self) -> None:
        self.slots: list[State] = []
        self._taken = 0

    def begin(self, tables: Sequence[TrainingData], settings: Settings) -> Settings:
        """Returns the settings with a seed."""
        return settings.seeded()

    def take_slot(self) -> tuple[int, State | None]:
        slot, self._taken = self._taken, self._taken + 1
        return slot, self.slots[slot] if slot < len(self.slots) else None

    def keep(self, slot: int, state: Callable[[], State], is_last: bool, is_stopped: bool) -> None:
        """Called between epochs."""

    @contextmanager
    def restoring(self) -> Iterator[None]:
        yield


class Memory(Journal):
    """For a warm start: the next fit of the same task goes on with a new budget."""

    def __init__(self) -> None:
        super().__init__()
        self.subject: State = {}

    def suits(self, tables: Sequence[TrainingData], settings: Settings) -> bool:
        return not differences(self.subject, subject_of(tables, self._seeded(settings)))

    def begin(self, tables: Sequence[TrainingData], settings: Settings) -> Settings:
        self.subject = subject_of(tables, settings := self._seeded(settings))
        return settings

    def renewed(self) -> Memory:
        memory = Memory()
        memory.subject = self.subject
        memory.slots = [slot | {"budget": renewed(slot["budget"]), "is_over": False} for slot in self.slots]
        return memory

    def keep(self, slot: int, state: Callable[[], State], is_last: bool, is_stopped: bool) -> None:
        if is_last:
            self.slots[slot : slot + 1] = [state()]

    def _seeded(self, settings: Settings) -> Settings:
        seed = self.subject.get("random_state") if settings.random_state is None else settings.random_state
        return replace(settings, random_state=seed).seeded()


def subject_of(tables: Sequence[TrainingData], settings: Settings) -> State:
    """What a search's state is valid for."""
    return {"data": _digest(tables), **settings.recorded()}


def differences(old: State, new: State) -> list[str]:
    """The budget may change."""
    return [name for name in new if name not in BUDGET and old.get(name) != new[name]]


def _digest(tables: Sequence[TrainingData]) -> str:
    """Whatever the order of the arrays in memory."""
    first = tables[0]
    digest = hashlib.sha256(repr((first.inputs, first.classes, [data.target for data in tables])).encode())
    for array in (first.X, *(data.y for data in tables), *([] if first.weights is None else [first.weights])):
        for row in range(0, len(array), _ROWS_AT_ONCE):
            digest.update(np.ascontiguousarray(array[row : row + _ROWS_AT_ONCE].T))
    return digest.hexdigest()
