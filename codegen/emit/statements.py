"""A program as the statements of one function, in any language with infix arithmetic."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from gpc.codegen.emit import infix
from gpc.codegen.emit.infix import Expression
from gpc.codegen.ir import Instruction, Programs, count_uses
from gpc.codegen.operators import BY_OPCODE, CONSTANT, INPUT, Helper, Operator, Spelling, Symbol

NODES_PER_LINE = 8  # a longer expression gets a name, which also keeps nesting within compilers' limits


class Dialect(NamedTuple):
    inputs: Sequence[str]  # an expression for each column
    spell_magnitude: Callable[[float], str]
    spell_operator: Callable[[Operator, Instruction], Spelling]  # also receives the last operand
    helper_prefix: str
    temporary_prefix: str


class HelperFunction(NamedTuple):
    name: str
    parameters: tuple[str, ...]
    body: str


class Statements(NamedTuple):
    helpers: list[HelperFunction]
    columns: list[int]  # the inputs that are read
    temporaries: dict[str, str]
    results: list[str]


def statements(program: Programs, dialect: Dialect) -> Statements:
    """What the program's outputs need, with each repeated value computed once."""
    code, outputs = infix.distinct_values(program)
    uses = count_uses(code, outputs)
    writer = _Writer(code, dialect)
    for value in sorted(uses):
        writer.write(value)
        if (value not in outputs or uses[value] > 1) and code[value].operands:
            writer.name_if_needed(value, uses[value])
    columns = sorted(code[value].column for value in uses if code[value].op == INPUT)
    results = [infix.render(writer.expressions[output]) for output in outputs]
    return Statements(list(writer.helpers.values()), columns, writer.temporaries, results)


class _Writer:
    def __init__(self, code: Sequence[Instruction], dialect: Dialect) -> None:
        self.code = code
        self.dialect = dialect
        self.expressions: dict[int, Expression] = {}
        self.helpers: dict[str, HelperFunction] = {}
        self.temporaries: dict[str, str] = {}

    def write(self, value: int) -> None:
        step = self.code[value]
        if step.op == INPUT:
            self.expressions[value] = infix.atom(self.dialect.inputs[step.column])
        elif step.op == CONSTANT:
            self.expressions[value] = infix.number(step.constant, self.dialect.spell_magnitude)
        else:
            self.expressions[value] = self._operation(step)

    def name_if_needed(self, value: int, uses: int) -> None:
        if uses > 1 or self.expressions[value].size >= NODES_PER_LINE:
            name = f"{self.dialect.temporary_prefix}{len(self.temporaries) + 1}"
            self.temporaries[name] = infix.render(self.expressions[value])
            self.expressions[value] = infix.atom(name)

    def _operation(self, step: Instruction) -> Expression:
        operator = BY_OPCODE[step.op]
        operands = [self.expressions[operand] for operand in step.operands]
        spelling = self.dialect.spell_operator(operator, self.code[step.right])
        if isinstance(spelling, Symbol):
            return infix.operation(spelling, operands)
        if isinstance(spelling, Helper):
            name = self.dialect.helper_prefix + operator.name
            self.helpers[name] = HelperFunction(name, ("a", "b")[: operator.arity], spelling.body)
            return infix.call(name, operands)
        return infix.call(spelling, operands)
