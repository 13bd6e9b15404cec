"""The stretches of a program that depend on a single value, and so could be one curve."""

from collections.abc import Sequence

import numpy as np

from gpc.codegen.approximation.pieces import Function
from gpc.codegen.builder import Builder
from gpc.codegen.emit.formula import format_formula, printed_size
from gpc.codegen.ir import Floats, Instruction, Programs, count_uses, instructions
from gpc.codegen.operators import BY_OPCODE, COST, DIV, INPUT, MUL, OPCODES
from gpc.codegen.passes.folding import Evaluate

_PRODUCTS_THAT_REPAY = 3
_LARGEST_LABEL = 24  # nodes


class Regions:
    """A value's source is the input, or the meeting of several sources, on which alone it depends.

    A top is the last value of a region: the result, or an operand of such a meeting.
    """

    def __init__(self, program: Programs, inputs: Sequence[str], evaluate: Evaluate) -> None:
        self.code, self._inputs, self._evaluate = instructions(program), inputs, evaluate
        self.sources: list[int | None] = []  # None for a constant
        needed = {int(program.outputs[0])}
        for value, step in enumerate(self.code):
            sources = {self.sources[at] for at in step.operands} - {None}
            is_source = step.op == INPUT or len(sources) > 1
            self.sources.append(value if is_source else next(iter(sources), None))
            needed.update(step.operands if is_source else ())
        self.tops = {value for value in needed if self.sources[value] not in (value, None)}

    def source(self, value: int) -> int:
        source = self.sources[value]
        assert source is not None
        return source

    def members(self, top: int) -> list[int]:
        """The values between the source and the top, in order. The top is among them."""
        needed = sorted(count_uses(self.code, top, [self.source(top)]))
        return [value for value in needed if self.sources[value] not in (value, None)]

    def is_dear(self, top: int) -> bool:
        """Whether a curve could cost less."""
        members = self.members(top)
        products = sum(self.code[at].op in (MUL, OPCODES["square"]) for at in members)
        return products >= _PRODUCTS_THAT_REPAY or any(map(self._is_dear, members))

    def share(self, top: int) -> float:
        """Of the region's allowance, for each of its operations."""
        return 1 / max(sum(map(self._is_dear, self.members(top))), 1)

    @property
    def dear_count(self) -> int:
        """How many parts of the program will use up their allowance."""
        meetings = [
            value
            for value, source in enumerate(self.sources)
            if source == value and self.code[value].operands
        ]
        return sum(map(self.is_dear, self.tops)) + sum(map(self._is_dear, meetings))

    def function(self, top: int) -> Function:
        program = self._program(top)

        def function(x: Floats) -> Floats:
            return np.asarray(self._evaluate(program, x.reshape(-1, 1))[0].reshape(x.shape))

        return function

    def label(self, top: int) -> str:
        program, step = self._program(top), self.code[self.source(top)]
        name = self._inputs[step.column] if step.op == INPUT else "x"
        return (
            format_formula(program, [name])
            if printed_size(program) <= _LARGEST_LABEL
            else f"A function of {name}"
        )

    def _is_dear(self, value: int) -> bool:
        step = self.code[value]
        if step.op == DIV:
            return self.sources[step.right] is not None
        return bool(COST[step.op] > COST[DIV]) or not BY_OPCODE[step.op].exact

    def _program(self, top: int) -> Programs:
        builder, source = Builder(), self.source(top)

        def write(value: int, step: Instruction, operands: Sequence[int]) -> int:
            return builder.input(0) if value == source else builder.copy(step, operands)

        return builder.finish(builder.include(self.code, top, write, [source]))
