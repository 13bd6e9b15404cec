"""A routine as C that needs no library. It holds where `int` has 16 bits."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from gpc.codegen.c.interface import Interface
from gpc.codegen.c.syntax import NUMBER_TYPES, WHOLE, Body, Function, comment
from gpc.codegen.c.table import search_lines, table_definition
from gpc.codegen.emit import infix
from gpc.codegen.emit.infix import Expression
from gpc.codegen.emit.statements import NODES_PER_LINE
from gpc.codegen.floats import FLOAT32
from gpc.codegen.ir import count_uses
from gpc.codegen.operators import Binding, Helper, Symbol
from gpc.codegen.routines.fixed import WORD_BITS
from gpc.codegen.routines.primitives import PRIMITIVES
from gpc.codegen.routines.steps import Kind, Routine, Step

_ALWAYS_NAMED = ("select", "min", "max", "abs")  # a name also makes an int32_t of a choice between literals
_SIGNED = ("shr", "less")
_PARAMETERS = ("x", "y")
_OPERAND = re.compile(r"\{(\d)\}")


class Part(NamedTuple):
    """The routine for one result, which in fixed point is delivered times 2 to `move`."""

    routine: Routine
    move: int = 0


def routine_body(parts: Sequence[Part], interface: Interface, inputs: Sequence[str], storage: str) -> Body:
    """Each of several results has a function of its own. They share their helpers."""
    unit, name = _Unit(parts[0].routine, interface.name, storage), interface.name
    if not interface.results:
        lines = _Statements(parts[0].routine, inputs, unit, name).lines()
        return Body(list(unit.definitions.values()), lines, _columns(parts[0].routine))
    lines = []
    for number, ((routine, move), result) in enumerate(zip(parts, interface.results, strict=True), 1):
        own = f"{name}_formula{number}"
        body = [
            *["(void)inputs;"] * (not _columns(routine)),
            *_Statements(routine, inputs, unit, own).lines(),
        ]
        unit.definitions[own] = str(
            Function(f"{storage} {unit.number_type.name} {own}({interface.parameter})", body)
        )
        lines.append(f"{result} = {own}(inputs){_scaling(move)};")
    return Body(
        list(unit.definitions.values()), lines, [at for part in parts for at in _columns(part.routine)]
    )


def _columns(routine: Routine) -> list[int]:
    return [step.detail for step in routine.steps if step.op == "input"]


def _scaling(move: int) -> str:
    """C leaves a left shift of a negative number undefined. Only zero is ever moved further than fits."""
    if move > 0:
        return f"*{1 << min(move, WORD_BITS - 1)}"
    return f" >> {min(-move, WORD_BITS)}" if move else ""


class _Unit:
    """The definitions that go before the exported function, each written when it is first needed."""

    def __init__(self, routine: Routine, name: str, storage: str) -> None:
        self.prefix, self.storage, self.form = f"{name}_", storage, routine.form
        self.number_type, self.definitions = NUMBER_TYPES[routine.form], dict[str, str]()
        self._names, self._counts = dict[Routine, str](), Counter[str]()

    def type_name(self, kind: Kind) -> str:
        if kind is Kind.BITS and self.form:
            return f"uint{self.form.bits}_t"
        return {Kind.FLOAT: self.number_type.name, Kind.WHOLE: WHOLE.name}.get(kind, "int")

    def callee(self, routine: Routine) -> str:
        if routine not in self._names:
            self._counts[routine.name] += 1
            name = self._names[routine] = f"{self.prefix}{routine.name}{self._counts[routine.name]}"
            lines = _Statements(routine, _PARAMETERS, self, name).lines()
            count = sum(step.op == "input" for step in routine.steps)
            parameters = ", ".join(f"{self.number_type.name} {each}" for each in _PARAMETERS[:count])
            function = Function(f"{self.storage} {self.number_type.name} {name}({parameters})", lines)
            note = f"{routine.label}, as {routine.method}." if routine.method else f"{routine.label}."
            table = f"{table_definition(routine, name)}\n\n" if routine.table else ""
            self.definitions[name] = f"{comment(note)}\n{table}{function}"
        return self._names[routine]

    def helper(self, step: Step, body: str, kinds: Sequence[Kind]) -> str:
        name = self.prefix + step.op
        parameters = ", ".join(
            f"{self.type_name(kind)} {letter}" for kind, letter in zip(kinds, "abc", strict=False)
        )
        signature = f"{self.storage} {self.type_name(step.kind)} {name}({parameters})"
        self.definitions[name] = str(Function(signature, self.filled(body).split("\n")))
        return name

    def filled(self, template: str, *operands: str) -> str:
        form = self.form or FLOAT32
        return template.format(
            *operands,
            float=self.number_type.name,
            f=self.number_type.suffix,
            bits=self.type_name(Kind.BITS),
            width=form.bits,
            bytes=form.bytes,
            fraction_bits=form.fraction_bits,
            bias=form.exponent_bias,
            register="t" if form is FLOAT32 else "w",
            modifier="" if form is FLOAT32 else "P",
        )


class _Statements:
    def __init__(self, routine: Routine, inputs: Sequence[str], unit: _Unit, name: str) -> None:
        self.routine, self.inputs, self.unit, self.name = routine, inputs, unit, name
        self.expressions: list[Expression] = []
        self._lines: list[str] = []
        self._temporaries = 0

    def lines(self) -> list[str]:
        steps = self.routine.steps
        uses = count_uses(steps, len(steps) - 1) + Counter(at for step in steps for at in _repeated(step))
        for value, step in enumerate(steps):
            expression = self._expression(step)
            is_long = expression.size >= NODES_PER_LINE or step.op in _ALWAYS_NAMED
            is_named = step.operands and step.kind is not Kind.ROW and (uses[value] > 1 or is_long)
            self.expressions.append(
                self._named(expression, step) if is_named and value < len(steps) - 1 else expression
            )
        return [*self._lines, f"return {infix.render(self.expressions[-1])};"]

    def _named(self, expression: Expression, step: Step) -> Expression:
        self._temporaries += 1
        name = f"t{self._temporaries}"
        self._lines.append(f"const {self.unit.type_name(step.kind)} {name} = {infix.render(expression)};")
        return infix.atom(name)

    def _expression(self, step: Step) -> Expression:
        operands = [self.expressions[at] for at in step.operands]
        match step.op:
            case "input":
                return infix.atom(self.inputs[step.detail])
            case "constant":
                return self._constant(step)
            case "call":
                return infix.call(self.unit.callee(step.detail), operands)
            case "scan" | "bisect" | "row":
                self._lines += search_lines(
                    step.op, self.routine, self.name, _bracketed(operands[0], Binding.SUM)
                )
                return infix.atom("row")
            case "cell":
                column, ahead = self.routine.table[step.detail.column].name, step.detail.rows_ahead
                cell = f"row[{ahead}].{column}" if ahead else f"row->{column}"
                return infix.atom(cell if self.routine.form else f"({WHOLE.name}){cell}")
        return self._operation(step, operands)

    def _operation(self, step: Step, operands: Sequence[Expression]) -> Expression:
        spelling = PRIMITIVES[step.op].c
        if isinstance(spelling, Symbol):
            return infix.operation(spelling, operands)
        if isinstance(spelling, Helper):
            kinds = [self.routine.steps[at].kind for at in step.operands]
            return infix.call(self.unit.helper(step, spelling.body, kinds), operands)
        if step.op in _SIGNED and self.routine.steps[step.operands[0]].kind is Kind.BITS:
            return self._on_signed_bits(step, spelling, operands)
        is_tight = " " not in spelling
        texts = [_bracketed(each, Binding.ATOM if is_tight else Binding.PRODUCT) for each in operands]
        binding = Binding.PRODUCT if is_tight else Binding.LOOSE
        return Expression(
            (self.unit.filled(spelling, *texts),), binding, 1 + sum(each.size for each in operands)
        )

    def _on_signed_bits(self, step: Step, template: str, operands: Sequence[Expression]) -> Expression:
        """Patterns are unsigned in C, so that they may wrap around."""
        bits, kinds = self.unit.type_name(Kind.BITS), [self.routine.steps[at].kind for at in step.operands]
        casts = [f"({bits.removeprefix('u')})" * (kind is Kind.BITS) for kind in kinds]
        text = template.format(
            *(cast + _bracketed(each, Binding.ATOM) for cast, each in zip(casts, operands, strict=True))
        )
        return infix.atom(f"({bits})({text})" if step.kind is Kind.BITS else f"({text})")

    def _constant(self, step: Step) -> Expression:
        number, form = step.detail.number, self.routine.form
        if step.kind is Kind.BITS and form:
            return infix.atom(f"UINT{form.bits}_C({number % (1 << form.bits):#x})")
        if step.kind is not Kind.FLOAT:
            return WHOLE.expression(number)
        if math.isfinite(number):
            return infix.number(number, self.unit.number_type.rounded)
        assert form  # infinity and NaN have no literals without <math.h>
        pattern = form.dtype.type(number).view(f"u{form.bytes}")
        from_bits = Step("from_bits", Kind.FLOAT)
        spelling = PRIMITIVES[from_bits.op].c
        assert isinstance(spelling, Helper)
        return infix.atom(
            f"{self.unit.helper(from_bits, spelling.body, [Kind.BITS])}(UINT{form.bits}_C({pattern:#x}))"
        )


def _repeated(step: Step) -> list[int]:
    """The operands that its C spells more than once."""
    if step.op in ("scan", "bisect"):
        return list(step.operands)
    spelling = PRIMITIVES[step.op].c if step.op in PRIMITIVES else None
    places = Counter(_OPERAND.findall(spelling)) if isinstance(spelling, str) else {}
    return [step.operands[int(place)] for place, count in places.items() if count > 1]


def _bracketed(expression: Expression, needed: Binding) -> str:
    text = infix.render(expression)
    return text if expression.binding >= needed else f"({text})"
