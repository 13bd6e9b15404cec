"""A formula for the eye: in Unicode, with names for its parts, or drawn as a graph."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import count

from gpc.codegen.builder import Builder
from gpc.codegen.emit.formula import format_formula, format_number
from gpc.codegen.emit.infix import distinct_values
from gpc.codegen.ir import Instruction, Programs, count_uses, instructions
from gpc.codegen.names import PLAIN_NAME, QUOTED_NAME, quote
from gpc.codegen.operators import BY_OPCODE, CONSTANT

_NODES_PER_PART = 20
_SIGNS = {"*": "\N{MIDDLE DOT}", "**": "^", "-": "\N{MINUS SIGN}", "sqrt(": "\N{SQUARE ROOT}("}
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_TOKEN = re.compile(
    rf"{QUOTED_NAME}|sqrt\(|{PLAIN_NAME}|\*\*(?P<whole>-?\d+)(?![\d.e]|\*\*)|\*\*?|[\d.]+(e[-+]\d+)?|-"
)


def in_unicode(formula: str) -> str:
    """Names and numbers stay as they are."""
    return _TOKEN.sub(
        lambda token: token["whole"].translate(_RAISED) if token["whole"] else _SIGNS.get(token[0], token[0]),
        formula,
    )


def format_named(program: Programs, inputs: Sequence[str], result: str) -> str:
    """A line for each part that is shared or long, and last one for the result."""
    names, parts = _parts(program, inputs, result)
    return "\n".join(f"{quote(name)} = {format_formula(part, names)}" for name, part in parts)


def format_graph(program: Programs, inputs: Sequence[str], result: str) -> str:
    """The result first. A shared part is drawn once, under its name."""
    names, parts = _parts(program, inputs, result)
    drawings = (
        f"{quote(name)} = " + "\n".join(_drawn(instructions(part), int(part.outputs[0]), names))
        for name, part in reversed(parts)
    )
    return "\n\n".join(drawings)


def _parts(
    program: Programs, inputs: Sequence[str], result: str
) -> tuple[list[str], list[tuple[str, Programs]]]:
    """All names, and each part as a program that reads earlier parts as further inputs."""
    code, (output, *_) = distinct_values(program)
    named = _worth_a_name(code, output)
    taken = {*inputs, result}
    fresh = (name for number in count(1) if (name := f"t{number}") not in taken)
    names, columns = [*inputs], dict[int, int]()
    parts = []
    for value in named:
        parts.append((next(fresh), part_of(code, value, columns)))
        columns[value] = len(names)
        names.append(parts[-1][0])
    return names, [*parts, (result, part_of(code, output, columns))]


def _worth_a_name(code: Sequence[Instruction], output: int) -> list[int]:
    needed, sizes, named = sorted(count_uses(code, output)), dict[int, int](), []
    users = Counter(at for value in needed for at in set(code[value].operands))
    for value in needed:
        sizes[value] = 1 + sum(sizes[at] for at in code[value].operands)
        if value != output and code[value].operands and (users[value] > 1 or sizes[value] >= _NODES_PER_PART):
            named.append(value)
            sizes[value] = 1
    return named


def part_of(code: Sequence[Instruction], result: int, columns: dict[int, int]) -> Programs:
    """The program for one value, which reads some others as inputs from these columns."""
    builder = Builder()

    def write(value: int, step: Instruction, operands: Sequence[int]) -> int:
        return builder.input(columns[value]) if value in columns else builder.copy(step, operands)

    return builder.finish(builder.include(code, result, write, columns))


def _drawn(code: Sequence[Instruction], value: int, names: Sequence[str]) -> Iterator[str]:
    step = code[value]
    if not step.operands:
        yield format_number(step.constant) if step.op == CONSTANT else quote(names[step.column])
        return
    yield BY_OPCODE[step.op].name
    for place, operand in enumerate(step.operands, 1):
        branch, stem = ("└─ ", "   ") if place == len(step.operands) else ("├─ ", "│  ")
        first, *rest = _drawn(code, operand, names)
        yield from (branch + first, *(stem + line for line in rest))
