"""The inputs that a model's code must serve: how they are passed, and where the code is checked."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from gpc.codegen import limits
from gpc.codegen.emit.formula import format_number
from gpc.codegen.errors import InputError
from gpc.codegen.ir import Flags, Floats, Indexes, instructions, used_columns
from gpc.codegen.names import printable, quote
from gpc.codegen.operators import BY_OPCODE
from gpc.codegen.routines.fixed import WORD_BITS, shift_filling
from gpc.codegen.routines.steps import LARGEST_WHOLE
from gpc.model import Model
from gpc.runtime.ranges import landmarks

MOST_CHECKED = 1 << 24  # values of a single whole input

# In fixed point an input has room to stray far beyond its range, unless its width or its least value need it.
_MAGNITUDE_BITS, _WIDTH_BITS, _LEAST_BITS = 24, 20, 16
_AT_AN_END, _NEAR_AN_END = 0.2, 0.1  # shares of the sampled coordinates
_CLOSEST = 1e-6  # of the width
_BATCH = 1 << 18
_MOST_SPELLED = 20  # inputs


class Points(NamedTuple):
    rows: Floats
    is_every_value: bool


@dataclass(frozen=True)
class Domain:
    model: Model
    is_fixed: bool
    has_headroom: bool = True

    def __post_init__(self) -> None:
        if not self.model.has_finite_ranges:
            raise InputError(
                "this needs the range of each input, and the model has none; "
                "give them with --range NAME=LOW:HIGH, or with_options(ranges=...)"
            )

    @cached_property
    def box(self) -> Floats:
        return np.array(self.model.ranges, float).reshape(1, -1, 2)

    @cached_property
    def used(self) -> Indexes:
        return used_columns(self.model.program)

    @cached_property
    def is_whole(self) -> list[bool]:
        """By input. One that is too large for an int32_t must be scaled like any other."""
        whole, pairs = set(self.model.whole_inputs), zip(self.model.inputs, self.box[0], strict=True)
        return [name in whole and np.abs(ends).max() < LARGEST_WHOLE for name, ends in pairs]

    @cached_property
    def shifts(self) -> list[int]:
        pairs = zip(self.is_whole, self.box[0].tolist(), strict=True)
        return [0 if is_whole or not self.is_fixed else self._shift(*ends) for is_whole, ends in pairs]

    @property
    def value_count(self) -> int | None:
        """If the formula reads one input, and that is whole."""
        if len(self.used) != 1 or not self.is_whole[self.used[0]]:
            return None
        return int(np.ptp(self.box[0, self.used[0]])) + 1

    def passed(self, rows: Floats) -> Floats:
        """As fixed-point callers pass them."""
        with np.errstate(over="ignore"):
            return np.asarray(np.clip(np.ldexp(rows, self.shifts).round(), -LARGEST_WHOLE - 1, LARGEST_WHOLE))

    def points(self, count: int) -> Points:
        """Every value of a single whole input, if the count allows. Floats also go between them."""
        is_every_value = (self.value_count or math.inf) <= self._affordable(count)
        parts = list(self.every_value()) if is_every_value else []
        if not (is_every_value and self.is_fixed):
            parts.append(self.sampled(count, 0))
        return Points(np.asfortranarray(np.concatenate(parts)), is_every_value)

    def every_value(self) -> Iterator[Floats]:
        count, batch = self.value_count or 0, self._affordable(_BATCH)
        for first in range(0, count, batch):
            rows = np.tile(self.box[0, :, 0], (min(batch, count - first), 1))
            rows[:, self.used[0]] += first + np.arange(len(rows))
            yield rows

    def spelled(self, row: Floats) -> str:
        """The inputs that the formula reads, such as "a = 1, b = 2.5"."""
        parts = (
            f"{quote(self.model.inputs[column])} = {format_number(float(f'{row[column]:.12g}'))}"
            for column in self.used[:_MOST_SPELLED]
        )
        return printable(", ".join(parts) + " and so on" * (len(self.used) > _MOST_SPELLED)) or "every input"

    def are_outside(self, rows: Floats) -> Flags:
        low, high = self.box[0, self.used].T
        return np.asarray(((rows[:, self.used] < low) | (rows[:, self.used] > high)).any(axis=1))

    def typical_rows(self, count: int) -> Floats:
        """The two extreme corners, and then rows that are spread evenly, in a random order."""
        generator, inputs, count = np.random.default_rng(0), len(self.model.inputs), self._affordable(count)
        spread = generator.permuted(np.tile((np.arange(count)[:, None] + 0.5) / count, inputs), axis=0)
        return self._rows(np.concatenate([np.zeros((1, inputs)), np.ones((1, inputs)), spread]))

    def sampled(self, count: int, seed: int) -> Floats:
        """Errors are largest at the ends of the ranges and near them, so those get more than their share."""
        count = self._affordable(count)
        shares, generator = np.zeros((count, len(self.model.inputs))), np.random.default_rng(seed)
        for column in self.used:
            shares[:, column] = _shares(count, len(self.used) > 1, generator)
        return np.vstack([self._rows(shares), self.landmarks])

    def around(self, rows: Floats, count: int) -> Floats:
        """At distances of all sizes."""
        generator, (low, high) = np.random.default_rng(0), self.box[0].T
        shares = (rows[generator.integers(len(rows), size=count)] - low) / np.where(high > low, high - low, 1)
        reach = _NEAR_AN_END * _CLOSEST ** generator.random((count, 1))
        return self._rows(np.clip(shares + reach * generator.uniform(-1, 1, shares.shape), 0, 1))

    @cached_property
    def landmarks(self) -> Floats:
        """They would close in on a jump, until the last bit of an input decided the result."""
        is_too_long = len(self.model.program.code) > limits.ROUTINE_INSTRUCTIONS.most
        return self._rounded(
            self.box.mean(axis=2) if is_too_long or self.may_jump else landmarks(self.model.program, self.box)
        )

    @property
    def may_jump(self) -> bool:
        return any(BY_OPCODE[step.op].has_jump for step in instructions(self.model.program) if step.operands)

    def _affordable(self, count: int) -> int:
        return limits.sample_count(count, len(self.model.inputs))

    def _shift(self, low: float, high: float) -> int:
        magnitude = max(-low, high) or 1.0
        least, finest = max(low, -high, 0) or magnitude, shift_filling(magnitude, WORD_BITS - 1)
        needs = (magnitude, _MAGNITUDE_BITS), (high - low or magnitude, _WIDTH_BITS), (least, _LEAST_BITS)
        return min(max(shift_filling(*need) for need in needs), finest) if self.has_headroom else finest

    def _rows(self, shares: Floats) -> Floats:
        low, high = self.box[0].T
        return self._rounded(np.clip(low * (1 - shares) + high * shares, low, high))

    def _rounded(self, rows: Floats) -> Floats:
        return np.asarray(np.where(np.array(self.is_whole, bool) & self.is_fixed, rows.round(), rows))


def _shares(count: int, has_company: bool, generator: np.random.Generator) -> Floats:
    at_ends, near_ends = (int(count * _AT_AN_END * has_company) // 2 + 1), int(count * _NEAR_AN_END) // 2
    within = count - 2 * (at_ends + near_ends)
    edge = np.concatenate([np.zeros(at_ends), _CLOSEST ** generator.random(near_ends)])
    shares: Floats = np.concatenate([edge, 1 - edge, (np.arange(within) + generator.random(within)) / within])
    return generator.permutation(shares)
