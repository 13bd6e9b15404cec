"""Operators that users define, and finding their calls in a program that has them written out.

A call has an opcode beyond the table's. Only genomes, sizes and the printed formula ever see one.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import starmap
from typing import NamedTuple

import numpy as np

from gpc.codegen.builder import Builder
from gpc.codegen.ir import (
    INSTRUCTION,
    Instruction,
    Programs,
    code_of,
    concatenate,
    instructions,
    program_count,
)
from gpc.codegen.limits import SIZE_CEILING
from gpc.codegen.operators import COMMUTATIVE, CONSTANT, INPUT, SIZE

_TRIES_FOR_A_STEP = 16  # or a long sum could be turned round in countless ways

_Pattern = tuple[int, list[Instruction]]  # the opcode of a call, and its template
_Bindings = dict[int, int]  # from a template's values to a program's


class Macro(NamedTuple):
    name: str
    text: str  # the whole definition
    opcode: int
    template: Programs  # starts with an input for each operand, and ends with its result
    uses: frozenset[str]  # the names that it calls


@dataclass(frozen=True, eq=False)
class Macros:
    """In the order of their definition."""

    members: tuple[Macro, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.members)

    @property
    def texts(self) -> list[str]:
        return [macro.text for macro in self.members]

    @cached_property
    def opcodes(self) -> dict[str, int]:
        return {macro.name: macro.opcode for macro in self.members}

    @cached_property
    def names(self) -> dict[int, str]:
        return {macro.opcode: macro.name for macro in self.members}

    @cached_property
    def templates(self) -> dict[str, Programs]:
        return {macro.name: macro.template for macro in self.members}

    @cached_property
    def packed(self) -> Programs:
        return concatenate([macro.template for macro in self.members])

    @cached_property
    def patterns(self) -> list[_Pattern]:
        return [(macro.opcode, instructions(macro.template)) for macro in self.members]

    def definitions_for(self, called: Programs) -> tuple[str, ...]:
        """What a reader of these calls needs."""
        needed = {name for opcode, name in self.names.items() if opcode in called.code["op"]}
        for macro in reversed(self.members):
            needed |= macro.uses if macro.name in needed else set()
        return tuple(macro.text for macro in self.members if macro.name in needed)

    def with_calls(self, programs: Programs) -> Programs:
        """One-output programs, with a call wherever one computes the same bits in no more nodes."""
        if not self:
            return programs
        return concatenate(
            [
                _with_calls(self, code_of(programs, index).tobytes(), int(programs.outputs[index]))
                for index in range(program_count(programs))
            ]
        )


NO_MACROS = Macros()


@lru_cache(maxsize=4096)  # finishing asks about each draft many times
def _with_calls(macros: Macros, packed: bytes, output: int) -> Programs:
    builder = Builder()
    code = builder.code = list(starmap(Instruction, np.frombuffer(packed, INSTRUCTION).tolist()))
    present = {INPUT, *(step.op for step in code)}
    patterns = [(op, steps) for op, steps in macros.patterns if all(step.op in present for step in steps)]
    if not patterns:
        return builder.finish(output)
    called, builder = _smallest_steps(code, patterns), Builder()
    return builder.finish(builder.include(called, output))


def _smallest_steps(code: list[Instruction], patterns: Sequence[_Pattern]) -> list[Instruction]:
    """For each value, a call that gives it, or its own instruction."""
    matcher, called, sizes = _Matcher(code), list[Instruction](), list[int]()

    def size(step: Instruction) -> int:
        return min(int(SIZE[step.op]) + sum(sizes[at] for at in step.operands), SIZE_CEILING)

    for value, step in enumerate(code):
        calls = [matcher.call(op, steps, value) for op, steps in patterns if steps[-1].op == step.op]
        called.append(min([*filter(None, calls), step], key=size) if calls else step)
        sizes.append(size(called[-1]))
    return called


class _Matcher:
    def __init__(self, code: list[Instruction]) -> None:
        self.code, self.firsts, seen = code, list[int](), dict[object, int]()
        for value, step in enumerate(code):  # an operand that is read twice may be written twice
            key = step.op, step.column, step.constant.hex(), *(self.firsts[at] for at in step.operands)
            self.firsts.append(seen.setdefault(key, value))

    def call(self, opcode: int, template: list[Instruction], value: int) -> Instruction | None:
        for bound in self._matches(template, value):
            return Instruction(opcode, bound[0], bound[int(template[1].op == INPUT)])
        return None

    def _matches(self, template: list[Instruction], value: int) -> Iterator[_Bindings]:
        """From the result back to the operands. A sum or product may have its own either way round."""
        attempts = [(len(template) - 1, {len(template) - 1: value})]
        for _ in range(_TRIES_FOR_A_STEP * len(template)):
            if not attempts:
                return
            place, bound = attempts.pop()
            if place < 0:
                yield bound
            else:
                attempts += [(place - 1, each) for each in self._extended(template[place], bound, place)]

    def _extended(self, wanted: Instruction, bound: _Bindings, place: int) -> Iterator[_Bindings]:
        """The order as written comes last, and so is tried first."""
        step = self.code[bound[place]]
        if wanted.op == INPUT or (wanted.op == step.op == CONSTANT and _are_same(wanted, step)):
            yield bound
        elif wanted.op == step.op != CONSTANT:
            for operands in [step.operands[::-1]] * int(COMMUTATIVE[step.op]) + [step.operands]:
                more = dict(bound)
                pairs = zip(wanted.operands, operands, strict=True)
                if all(self.firsts[more.setdefault(own, at)] == self.firsts[at] for own, at in pairs):
                    yield more


def _are_same(one: Instruction, other: Instruction) -> bool:
    return one.constant.hex() == other.constant.hex()
