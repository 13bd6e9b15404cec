"""Choices between two values, in an IR that has no branches.

Both values are computed, and each is multiplied by 1 or 0. Since 0 times NaN is NaN, an operator that could
fail is given a harmless operand wherever its branch is not taken.
"""

from collections.abc import Callable
from typing import NamedTuple

from gpc.codegen import limits
from gpc.codegen.builder import Builder
from gpc.codegen.operators import ADD, CONSTANT, DIV, MUL, OPCODES, POW, SUB

ABS, LESS, LOG, MAX, SQRT = (OPCODES[name] for name in ("abs", "less", "log", "max", "sqrt"))

_SAFE_AT_ZERO = {OPCODES[name] for name in ("exp", "tan", "asin", "acos")}
_SAFE_AT_ONE = {DIV: 1, OPCODES["sdiv"]: 1, LOG: 0, SQRT: 0, POW: 0}  # and the place of that operand


class _Floor(NamedTuple):
    """`value` is at least `limit`, a constant."""

    value: int
    limit: int


class _Branch(NamedTuple):
    is_taken: int
    floors: tuple[_Floor, ...]


class BranchingBuilder(Builder):
    """A condition is a value that is 1 or 0."""

    def __init__(self) -> None:
        super().__init__()
        self._branch: _Branch | None = None

    def compare(self, left: int, sign: str, right: int) -> int:
        match sign:
            case "<":
                return self.apply(LESS, left, right)
            case ">":
                return self.apply(LESS, right, left)
            case "!=":
                return self.apply(MAX, self.compare(left, "<", right), self.compare(left, ">", right))
        return self.opposite(self.compare(left, {"<=": ">", ">=": "<", "==": "!="}[sign], right))

    def opposite(self, condition: int) -> int:
        # Not `1 - condition`: a refit leaves alone only the numbers that are compared.
        return self.apply(LESS, condition, self.constant(1.0))

    def choose(self, condition: int, write_first: Callable[[], int], write_second: Callable[[], int]) -> int:
        """The first value where the condition holds, and the second elsewhere."""
        terms = self._term(condition, write_first), self._term(self.opposite(condition), write_second)
        kept = [term for term in terms if self.number(term) != 0]
        return self.apply(ADD, *kept) if len(kept) == 2 else (kept or terms)[0]

    def number(self, value: int) -> float | None:
        return self.code[value].constant if self.code[value].op == CONSTANT else None

    def apply(self, op: int, *operands: int) -> int:
        limits.INSTRUCTIONS.check(len(self.code))
        if self._branch is None:
            return super().apply(op, *operands)
        safe, is_taken = list(operands), self._branch.is_taken
        if op in _SAFE_AT_ZERO:
            safe[0] = self.apply(MUL, safe[0], is_taken)
        elif op in _SAFE_AT_ONE:
            place = _SAFE_AT_ONE[op]
            if op == DIV and (magnitude := self._floored(self.apply(ABS, safe[1]), op)) is not None:
                safe = [self.apply(MUL, safe[0], self._sign(safe[1])), magnitude]
            elif (floored := self._floored(safe[place], op)) is not None:
                safe[place] = floored
            elif (self.number(safe[place]) or 0) <= 0:
                safe[place] = self.apply(ADD, self.apply(MUL, safe[place], is_taken), self.opposite(is_taken))
        return super().apply(op, *safe)

    def _term(self, condition: int, write: Callable[[], int]) -> int:
        outer, floors = self._branch, self._floors(condition)
        self._branch = (
            _Branch(self.apply(MUL, outer.is_taken, condition), outer.floors + floors)
            if outer
            else _Branch(condition, floors)
        )
        value = write()
        self._branch = outer
        if self.number(value) == 0:
            return value
        return condition if self.number(value) == 1 else self.apply(MUL, value, condition)

    def _floors(self, condition: int) -> tuple[_Floor, ...]:
        """What a comparison with a constant says of the other side."""
        step, holds = self.code[condition], True
        while step.op == LESS and self.code[step.left].op == LESS and self.number(step.right) == 1:
            step, holds = self.code[step.left], not holds
        floor = _Floor(step.right, step.left) if holds else _Floor(step.left, step.right)
        return (floor,) if step.op == LESS and self.number(floor.limit) is not None else ()

    def _floored(self, operand: int, op: int) -> int | None:
        """`max(operand, limit)` is the operand within the branch, and intervals can see that it is safe."""
        for value, limit in self._branch.floors if self._branch else ():
            lowest = self.code[limit].constant
            if (lowest > 0 or (lowest == 0 and op == SQRT)) and self._are_alike(operand, value):
                return self.apply(MAX, operand, limit)
        return None

    def _sign(self, value: int) -> int:
        zero = self.constant(0.0)
        return self.apply(SUB, self.compare(value, ">", zero), self.compare(value, "<", zero))

    def _are_alike(self, one: int, other: int) -> bool:
        pending, seen = [(one, other)], set[tuple[int, int]]()
        while pending:
            if (pair := pending.pop()) in seen or pair[0] == pair[1]:
                continue
            seen.add(pair)
            first, second = (self.code[value] for value in pair)
            if (first.op, first.column, first.constant) != (second.op, second.column, second.constant):
                return False
            pending += zip(first.operands, second.operands, strict=True)
        return True
