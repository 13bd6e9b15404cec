"""Writing one program from Python, an instruction at a time."""

from collections.abc import Callable, Collection, Sequence

import numpy as np

from gpc.codegen.ir import INSTRUCTION, Instruction, Programs, count_uses, instructions
from gpc.codegen.operators import CONSTANT, CUBE, DIV, INPUT, MUL, NEG, POW, SQUARE

# A chain of multiplications loses about half a ULP for each unit of the exponent.
LARGEST_WHOLE_EXPONENT = 16

Rewrite = Callable[[int, Instruction, Sequence[int]], int]


class Builder:
    """Each method appends what is needed and returns the number of the resulting value."""

    def __init__(self) -> None:
        self.code: list[Instruction] = []

    def input(self, column: int) -> int:
        here = len(self.code)
        return self._append(Instruction(INPUT, here, here, column=column))

    def constant(self, number: float) -> int:
        here = len(self.code)
        return self._append(Instruction(CONSTANT, here, here, constant=float(number)))

    def apply(self, op: int, *operands: int) -> int:
        return self._append(Instruction(op, operands[0], operands[-1]))

    def negate(self, value: int) -> int:
        """The negative of a value that has no other use; a number takes the sign itself."""
        instruction = self.code[value]
        if instruction.op != CONSTANT:
            return self.apply(NEG, value)
        self.code[value] = instruction._replace(constant=-instruction.constant)
        return value

    def power(self, base: int, exponent: int) -> int:
        """`base**exponent`. A small whole exponent, written just before, gives way to multiplications."""
        last = self.code[-1]
        if exponent != len(self.code) - 1 or last.op != CONSTANT or not is_small_whole(last.constant):
            return self.apply(POW, base, exponent)
        self.code.pop()
        return self.whole_power(base, int(last.constant))

    def whole_power(self, base: int, exponent: int) -> int:
        if exponent == 0:
            return self.constant(1.0)
        product = self._whole_power(base, abs(exponent))
        return product if exponent > 0 else self.apply(DIV, self.constant(1.0), product)

    def copy(self, step: Instruction, operands: Sequence[int]) -> int:
        """An instruction of another program, with these values for its operands."""
        if step.op == INPUT:
            return self.input(step.column)
        return self.constant(step.constant) if step.op == CONSTANT else self.apply(step.op, *operands)

    def include(
        self,
        code: Sequence[Instruction],
        result: int,
        write: Rewrite | None = None,
        given: Collection[int] = (),
    ) -> int:
        """What the result of another program needs. `write` stands in for `copy`, and is also told the value.

        What the `given` values need is left out, and they have no operands.
        """
        values: dict[int, int] = {}
        for value in sorted(count_uses(code, result, given)):
            operands = [] if value in given else [values[at] for at in code[value].operands]
            values[value] = write(value, code[value], operands) if write else self.copy(code[value], operands)
        return values[result]

    def inline(self, template: Programs, arguments: Sequence[int]) -> int:
        """A program whose inputs stand for these values."""
        return self.include(
            instructions(template),
            int(template.outputs[0]),
            lambda _, step, operands: (
                arguments[step.column] if step.op == INPUT else self.copy(step, operands)
            ),
        )

    def finish(self, *outputs: int) -> Programs:
        code = np.array(self.code, INSTRUCTION)
        return Programs(
            code, np.array([0, len(code)]), np.array(outputs, np.int64), np.array([0, len(outputs)])
        )

    def _whole_power(self, base: int, exponent: int) -> int:
        if exponent == 1:
            return base
        if exponent == 3:
            return self.apply(CUBE, base)
        if exponent % 2:
            return self.apply(MUL, self._whole_power(base, exponent - 1), base)
        return self.apply(SQUARE, self._whole_power(base, exponent // 2))

    def _append(self, instruction: Instruction) -> int:
        self.code.append(instruction)
        return len(self.code) - 1


def is_small_whole(exponent: float) -> bool:
    return 1 <= abs(exponent) <= LARGEST_WHOLE_EXPONENT and exponent == int(exponent)
