"""Formulas in Python's syntax, parsed into the IR. Nothing is evaluated, and nothing recurses."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from gpc.codegen import limits
from gpc.codegen.builder import Builder
from gpc.codegen.errors import InputError
from gpc.codegen.ir import Programs
from gpc.codegen.macros import NO_MACROS, Macros
from gpc.codegen.names import NAMED_NUMBERS, PLAIN_NAME, QUOTED_NAME, unquote
from gpc.codegen.operators import ARITY, BY_OPCODE, NEG, OPCODES, POW, Binding

_TOKEN = re.compile(
    rf"""(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)
       | (?P<call>{PLAIN_NAME})\s*\(
       | (?P<name>{PLAIN_NAME}|{QUOTED_NAME})
       | (?P<sign>\*\*|\S)""",
    re.VERBOSE,
)
_INFIX = {
    operator.symbol.sign.strip(): (opcode, operator.symbol.binding)
    for opcode, operator in BY_OPCODE.items()
    if operator.symbol and operator.arity == 2
}


class _Token(NamedTuple):
    kind: str
    text: str
    position: int


class _Pending(NamedTuple):
    """An operator that waits for its right operand."""

    op: int
    binding: Binding


@dataclass
class _Bracket:
    """An open bracket, which `opener` may make a call."""

    opener: _Token
    arguments: int = 1


def parse(formulas: str | Sequence[str], inputs: Sequence[str], macros: Macros = NO_MACROS) -> Programs:
    """One program, with an output for each formula. Calls to macros are written out."""
    builder = Builder()
    columns = {name: column for column, name in enumerate(inputs)}
    texts = [formulas] if isinstance(formulas, str) else formulas
    return builder.finish(*(_Parser(text, columns, builder, macros).run() for text in texts))


def names_in(formula: str) -> list[str]:
    """The inputs that a formula names, in order of appearance."""
    tokens = (token.text for token in _tokens(formula) if token.kind == "name")
    return list(dict.fromkeys(unquote(text) for text in tokens if text not in NAMED_NUMBERS))


def _tokens(text: str) -> Iterator[_Token]:
    limits.CHARACTERS.check(len(text))
    for match in _TOKEN.finditer(text):
        kind = str(match.lastgroup)
        yield _Token(kind, match[kind], match.start())


class _Parser:
    """Operator precedence parsing with two stacks."""

    def __init__(self, text: str, columns: dict[str, int], builder: Builder, macros: Macros) -> None:
        self.text = text
        self.columns = columns
        self.builder = builder
        self.opcodes, self.templates = OPCODES | macros.opcodes, macros.templates
        self.values: list[int] = []
        self.waiting: list[_Pending | _Bracket] = []

    def run(self) -> int:
        has_operand = False
        for token in _tokens(self.text):
            has_operand = self._after_operand(token) if has_operand else self._before_operand(token)
            limits.INSTRUCTIONS.check(len(self.builder.code))
        if not has_operand:
            raise self._error("a value is missing", _Token("end", "", len(self.text)))
        if bracket := self._innermost_bracket():
            raise self._error("'(' is never closed", bracket.opener)
        return self.values.pop()

    def _before_operand(self, token: _Token) -> bool:
        if token.kind in ("number", "name"):
            self.values.append(self._leaf(token))
            return True
        if token.kind == "call" and token.text not in self.opcodes:
            raise self._error(f"unknown operator {token.text!r}", token)
        if token.kind == "call" or token.text == "(":
            self.waiting.append(_Bracket(token))
        elif token.text == "-":
            self.waiting.append(_Pending(NEG, Binding.SIGN))
        elif token.text != "+":
            raise self._error(f"expected a value but found {token.text!r}", token)
        return False

    def _after_operand(self, token: _Token) -> bool:
        if token.text in _INFIX:
            pending = _Pending(*_INFIX[token.text])
            if pending.op != POW:  # the tightest operator, and it groups from the right
                self._reduce(pending.binding)
            self.waiting.append(pending)
            return False
        bracket = self._innermost_bracket()
        if token.text == ")" and bracket:
            self._close(bracket)
            return True
        if token.text == "," and bracket and bracket.opener.kind == "call":
            bracket.arguments += 1
            return False
        raise self._error(
            "write ** for a power, not ^" if token.text == "^" else f"unexpected {token.text!r}", token
        )

    def _leaf(self, token: _Token) -> int:
        if token.kind == "number":
            if math.isinf(float(token.text)):
                raise self._error(f"{token.text} is too large for a float64", token)
            return self.builder.constant(float(token.text))
        if unquote(token.text) in self.columns:
            return self.builder.input(self.columns[unquote(token.text)])
        if token.text in NAMED_NUMBERS:
            return self.builder.constant(NAMED_NUMBERS[token.text])
        raise self._error(f"{unquote(token.text)!r} is not one of the inputs", token)

    def _innermost_bracket(self) -> _Bracket | None:
        """Complete everything since the last open bracket, and return it."""
        self._reduce(Binding.SUM)
        return self.waiting[-1] if self.waiting and isinstance(self.waiting[-1], _Bracket) else None

    def _close(self, bracket: _Bracket) -> None:
        self.waiting.pop()
        if bracket.opener.kind != "call":
            return
        name = bracket.opener.text
        if bracket.arguments != (arity := int(ARITY[self.opcodes[name]])):
            raise self._error(f"{name} takes {arity} argument(s), not {bracket.arguments}", bracket.opener)
        operands = self.values[-arity:]  # a call is taken as written, so pow(x, 2) stays a pow
        self.values[-arity:] = [
            self.builder.inline(self.templates[name], operands)
            if name in self.templates
            else self.builder.apply(OPCODES[name], *operands)
        ]

    def _reduce(self, binding: Binding) -> None:
        while self.waiting and isinstance(top := self.waiting[-1], _Pending) and top.binding >= binding:
            self.waiting.pop()
            self._apply(top.op)

    def _apply(self, op: int) -> None:
        arity = BY_OPCODE[op].arity
        operands = self.values[-arity:]
        if op == NEG:
            result = self.builder.negate(*operands)
        elif op == POW:
            result = self.builder.power(*operands)
        else:
            result = self.builder.apply(op, *operands)
        self.values[-arity:] = [result]

    def _error(self, fault: str, token: _Token) -> InputError:
        excerpt = self.text[max(0, token.position - 40) : token.position + 40]
        return InputError(f"{fault}, at character {token.position + 1} of the formula {excerpt!r}")
