"""The code that a joint model or a classifier becomes: its members' code behind one entry point."""

from __future__ import annotations

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from gpc import decisions
from gpc.codegen.builder import Builder
from gpc.codegen.errors import InputError
from gpc.codegen.floats import FloatFormat
from gpc.codegen.ir import Floats, instructions
from gpc.codegen.operators import ADD
from gpc.codegen.routines.fixed import WORD_BITS
from gpc.firmware.code import Code
from gpc.firmware.domain import Domain
from gpc.firmware.options import Options
from gpc.firmware.planning import plan

if TYPE_CHECKING:
    from gpc.group import Group

_SCORE_ERROR = 0.01  # moves a probability by at most half as much


@dataclass(frozen=True)
class GroupCode:
    """The codes take their inputs alike. Code i's result is returned times 2 to `moves[i]`."""

    group: Group
    codes: tuple[Code, ...]
    moves: tuple[int, ...]

    @property
    def form(self) -> FloatFormat | None:
        return self.codes[0].form

    @property
    def calls_libm(self) -> bool:
        return self.codes[0].routine is None

    @property
    def output_shifts(self) -> list[int]:
        return [code.output_shift + move for code, move in zip(self.codes, self.moves, strict=True)]

    @cached_property
    def domain(self) -> Domain:
        """That of the members' sum, which reads every input that any of them does."""
        builder, first = Builder(), self.codes[0]
        parts = [builder.include(instructions(self.group.program), at) for at in self.group.program.outputs]
        total = builder.finish(reduce(lambda left, right: builder.apply(ADD, left, right), parts))
        model = replace(first.model, program=total)
        return replace(first.domain, model=model) if first.domain else Domain(model, is_fixed=False)

    def passed(self, rows: Floats) -> NDArray[Any]:
        return self.codes[0].passed(rows)

    def results(self, passed: NDArray[Any]) -> NDArray[Any]:
        """The outputs or scores of the C, to the bit unless it calls libm."""
        results = np.column_stack([code.returned(passed) for code in self.codes])
        return results if self.form else self._moved(results.astype(float)).astype(np.int64)

    def returned(self, passed: NDArray[Any]) -> NDArray[Any]:
        """What the entry point gives: the outputs, or the place of the class."""
        return decisions.winners(self.results(passed)) if self.group.classes else self.results(passed)

    def predict(self, rows: Floats) -> NDArray[Any]:
        values = np.column_stack([code.predict(rows) for code in self.codes])
        if self.form:
            return values
        results = self._moved(np.ldexp(values, [code.output_shift for code in self.codes]))
        return np.asarray(np.ldexp(results, np.negative(self.output_shifts)))

    def _moved(self, results: Floats) -> Floats:
        return np.asarray(np.floor(np.ldexp(results, self.moves)))


def plan_group(group: Group, dtype: object) -> GroupCode:
    codes = _with_common_inputs([_planned(group, place, dtype) for place in range(len(group.members))])
    if not group.classes or codes[0].form:
        return GroupCode(group, tuple(codes), (0,) * len(codes))
    shift = _common_shift(codes)
    moves = tuple(shift - code.output_shift for code in codes)
    options = Options.of(group.members[0].settings, dtype)  # with no tolerance but the user's
    return GroupCode(
        group, tuple(replace(_allowing_for(each, shift), options=options) for each in codes), moves
    )


def _planned(group: Group, place: int, dtype: object) -> Code:
    try:
        code = group.members[place].code(dtype)
    except InputError as error:
        raise InputError(f"for {group.members[place].target!r}: {error}") from None
    if group.classes and code.form is None and is_coarse_score(code):
        with suppress(InputError):
            return code.model.with_options(tolerance=_SCORE_ERROR).code(dtype)
    return code


def is_coarse_score(code: Code) -> bool:
    """A share of its range can be far too much for a score, since small differences decide."""
    return bool(code.deviation and not code.options.tolerance and code.deviation.worst > _SCORE_ERROR)


def _with_common_inputs(codes: Sequence[Code]) -> list[Code]:
    """If one needs the last bits of the inputs, all take them so."""
    if len({(code.options.dtype, code.options.libm) for code in codes}) > 1:
        raise InputError("the targets differ in their number format or in libm; choose one for all")
    if codes[0].form:
        return list(codes)
    if len({code.model.whole_inputs for code in codes}) > 1:
        raise InputError("the targets differ in which inputs are whole numbers; name them with --whole")
    if all(code.domain and code.domain.has_headroom for code in codes):
        return list(codes)
    return [plan(code.model, code.options.dtype, has_headroom=False) for code in codes]


def _common_shift(codes: Sequence[Code]) -> int:
    """That of the finest score, unless another would then overflow."""
    fullest = [
        code.output_shift + WORD_BITS - code.largest_result.bit_length()
        for code in codes
        if code.largest_result
    ]
    return min([max(code.output_shift for code in codes), *fullest])


def _allowing_for(code: Code, shift: int) -> Code:
    """Bits that are dropped on the way to the common scale add to a score's deviation."""
    if not code.deviation or shift >= code.output_shift:
        return code
    return replace(
        code, deviation=code.deviation._replace(worst=code.deviation.worst + math.ldexp(1, -shift))
    )
