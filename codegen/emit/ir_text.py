"""The IR as text: a line for each value, then a line that returns the outputs."""

import json
import math
import re
from collections.abc import Sequence

from gpc.codegen import limits
from gpc.codegen.builder import Builder
from gpc.codegen.errors import InputError
from gpc.codegen.ir import Instruction, Programs, instructions, outputs_of, verify
from gpc.codegen.operators import BY_NAME, BY_OPCODE, CONSTANT, INPUT, OPCODES

_DEFINITION = re.compile(r"(%[0-9]+)\s*=\s*(\w+)\s*(.*)")
_NUMBER = re.compile(r"-?(?:inf|nan|(?P<digits>[0-9]+(?:\.[0-9]*)?(?:[eE][-+]?[0-9]+)?))")
_STRING = re.compile(r'"(?:[^"\\\x00-\x1f]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*"')
_RETURN = "return"


def format_ir(program: Programs, inputs: Sequence[str]) -> str:
    lines = [f"%{value} = {_format(step, inputs)}" for value, step in enumerate(instructions(program))]
    return "\n".join([*lines, f"{_RETURN} {_format_values(outputs_of(program, 0).tolist())}"])


def parse_ir(text: str, inputs: Sequence[str]) -> Programs:
    """The verified program that `format_ir` would print as the text."""
    reader = _Reader(inputs)
    lines = text.rstrip().split("\n")
    for number, line in enumerate(lines, 1):
        try:
            reader.read(line.strip())
        except InputError as error:
            raise InputError(f"invalid IR, line {number}: {error}") from None
    if not reader.outputs:
        raise InputError(f"invalid IR, line {len(lines)}: the program ends without '{_RETURN}'")
    program = reader.builder.finish(*reader.outputs)
    verify(program, len(inputs))
    return program


def _format(instruction: Instruction, inputs: Sequence[str]) -> str:
    if instruction.op == INPUT:
        name = inputs[instruction.column]
        return f"input {json.dumps(name, ensure_ascii=not name.isprintable())}"
    if instruction.op == CONSTANT:
        sign = "-" if math.copysign(1.0, instruction.constant) < 0 else ""  # repr drops the sign of a NaN
        return f"const {sign}{abs(instruction.constant)!r}"
    return f"{BY_OPCODE[instruction.op].name} {_format_values(instruction.operands)}"


def _format_values(values: Sequence[int]) -> str:
    return ", ".join(f"%{value}" for value in values)


class _Reader:
    def __init__(self, inputs: Sequence[str]) -> None:
        self.columns = {name: column for column, name in enumerate(inputs)}
        self.builder = Builder()
        self.defined: dict[str, int] = {}
        self.outputs: list[int] = []

    def read(self, line: str) -> None:
        if not line:
            return
        if self.outputs:
            raise InputError(f"nothing may follow '{_RETURN}'")
        if line.startswith(_RETURN):
            self.outputs = self._values(line.removeprefix(_RETURN))
        elif definition := _DEFINITION.fullmatch(line):
            label, name, arguments = definition.groups()
            if label in self.defined:
                raise InputError(f"{label} is defined twice")
            self.defined[label] = self._define(name, arguments)
            limits.INSTRUCTIONS.check(len(self.defined))
        else:
            raise InputError(f"expected '%N = ...' or '{_RETURN}' but found {line[:40]!r}")

    def _define(self, name: str, arguments: str) -> int:
        if name == "input":
            return self.builder.input(self._column(arguments))
        if name == "const":
            return self.builder.constant(_number(arguments))
        if name not in BY_NAME:
            raise InputError(f"unknown operator {name[:40]!r}")
        operands = self._values(arguments)
        if len(operands) != BY_NAME[name].arity:
            raise InputError(f"{name} takes {BY_NAME[name].arity} operand(s), not {len(operands)}")
        return self.builder.apply(OPCODES[name], *operands)

    def _column(self, text: str) -> int:
        if not _STRING.fullmatch(text):
            raise InputError(f"expected a name in double quotes but found {text[:40]!r}")
        name = json.loads(text)
        if name not in self.columns:
            raise InputError(f"{name!r} is not one of the inputs")
        return self.columns[name]

    def _values(self, text: str) -> list[int]:
        labels = [label.strip() for label in text.split(",")]
        for label in labels:
            if label not in self.defined:
                raise InputError(f"{label[:40]!r} is not a value defined on an earlier line")
        return [self.defined[label] for label in labels]


def _number(text: str) -> float:
    match = _NUMBER.fullmatch(text)
    if not match or (match["digits"] and math.isinf(float(text))):
        raise InputError(f"{text[:40]!r} is not a float64")
    return float(text)
