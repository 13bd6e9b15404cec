"""Operators that gpc lacks, defined by formulas of their operands `a`, `b`, `c` and so on.

A definition is a Python expression that may compare and choose, as `a/b if abs(b) > 1e-6 else 1` does.
Python parses it, and nothing evaluates it.
"""

import ast
import keyword
import math
import re
import sys
import warnings
from collections.abc import Mapping, Sequence
from functools import lru_cache, partial, reduce
from string import ascii_lowercase
from types import MappingProxyType
from typing import NamedTuple

from gpc.codegen import limits
from gpc.codegen.builder import is_small_whole
from gpc.codegen.errors import InputError
from gpc.codegen.ir import Programs, used_columns
from gpc.codegen.names import NAMED_NUMBERS, printable
from gpc.codegen.operators import ADD, BY_NAME, DIV, MUL, NEG, OPCODES, POW, SUB
from gpc.importing.branches import ABS, MAX, BranchingBuilder

Definitions = Mapping[str, str]

# What these names mean in every tool. Any definition may call them.
COMMON = {
    "sign": "(a > 0) - (a < 0)",
    "cbrt": "sign(a)*abs(a)**0.3333333333333333",
    "log2": "log(a)/0.6931471805599453",
    "log10": "log(a)/2.302585092994046",
    "log1p": "log(1 + a)",
    "cosh": "(exp(a) + exp(-a))/2",
    "sinh": "tanh(a)*cosh(a)",  # a difference of exponentials would cancel near zero
    "asinh": "sign(a)*log(abs(a) + sqrt(a**2 + 1))",
    "acosh": "log(a + sqrt(a - 1)*sqrt(a + 1))",
    "atanh": "log((1 + a)/(1 - a))/2",
}

_NAME = r" ?[A-Za-z][A-Za-z0-9_]* ?"
_HEADED = re.compile(rf"({_NAME})\(({_NAME}(?:,{_NAME})*)\) ?=(.+)")
_OPERAND = re.compile(r"(?<![\w.])[A-Za-z]\w*+(?! ?\()")
_ARITHMETIC = {ast.Add: ADD, ast.Sub: SUB, ast.Mult: MUL, ast.Div: DIV}
_SIGNS = {ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==", ast.NotEq: "!="}


class Definition(NamedTuple):
    """One that names its operands, as in `inv(x) = 1/x`."""

    name: str
    operands: tuple[str, ...]
    body: ast.expr
    text: str

    @classmethod
    def of(cls, text: str) -> Definition:
        if not (match := _HEADED.fullmatch(text := " ".join(text.split()))):
            raise InputError(f"write an operator with its operands, as in 'inv(a) = 1/a', not {text!r}")
        name, operands = match[1].strip(), tuple(match[2].replace(",", " ").split())
        try:
            if any(map(keyword.iskeyword, (name, *operands))) or len(set(operands)) < len(operands):
                raise InputError("its operands need different names, and no name may be a word of Python")
            body = syntax_tree(match[3])
            if strangers := sorted(_names(body) - {*operands, *NAMED_NUMBERS}):
                raise InputError(f"{strangers[0]!r} is not one of its operands")
        except InputError as error:
            raise InputError(f"cannot define {name}: {error}") from None
        return cls(name, operands, body, text)

    @property
    def calls(self) -> set[str]:
        return {callee.id for callee in _callees(self.body) if isinstance(callee, ast.Name)}

    def in_letters(self) -> str:
        """The body, with `a`, `b` and so on for the operands."""
        letters = dict(zip(self.operands, ascii_lowercase, strict=False))
        return _OPERAND.sub(lambda name: letters.get(name[0], name[0]), self.text.partition("=")[2].strip())


def with_users(own: Definitions, operators: Definitions | None) -> Definitions:
    """A tool's definitions, which the user's extend or replace."""
    operators = {} if operators is None else operators
    if not isinstance(operators, Mapping) or not all(isinstance(text, str) for text in operators.values()):
        raise InputError("operators must be a dict of names and formulas, such as {'inv': '1/a'}")
    return {**own, **operators}


def write_call(builder: BranchingBuilder, name: str, operands: Sequence[int], own: Definitions) -> int:
    """The name means what `own` says, or else what it commonly does."""
    if (formula := own.get(name, COMMON.get(name))) is not None:
        tree, arity = _parsed_definition(formula)
        _check_arity(name, arity, operands)
        return Scope(builder, dict(zip(ascii_lowercase, operands, strict=False)), {}).write(tree)
    if name not in BY_NAME:
        raise unknown_operator(name)
    _check_arity(name, BY_NAME[name].arity, operands)
    return builder.apply(OPCODES[name], *operands)


def unknown_operator(name: str) -> InputError:
    return InputError(f"unknown operator {name!r}; define it by a formula of a, b and so on")


def syntax_tree(formula: str) -> ast.expr:
    limits.CHARACTERS.check(len(formula))
    try:
        with warnings.catch_warnings(action="ignore", category=SyntaxWarning):
            tree = ast.parse(formula.strip(), mode="eval").body
    except RecursionError, MemoryError:  # how Python's parser says so
        raise InputError("it is nested too deeply") from None
    except (SyntaxError, ValueError) as error:
        raise InputError(f"it is not a formula ({printable(getattr(error, 'msg', str(error)))})") from None
    level, depth = list[ast.AST]([tree]), 0
    while level := [
        each for node in level for each in ast.iter_child_nodes(node) if isinstance(each, ast.expr)
    ]:
        limits.DEFINITION_NESTING.check(depth := depth + 1)
    return tree


class Scope(NamedTuple):
    """The values and operators that the names in one expression stand for."""

    builder: BranchingBuilder
    values: Mapping[str, int]
    definitions: Definitions
    templates: Mapping[str, Programs] = MappingProxyType({})

    def write(self, node: ast.expr) -> int:
        builder = self.builder
        match node:
            case ast.Constant(int() | float() as number):
                return builder.constant(number if number <= sys.float_info.max else math.inf)
            case ast.Name(name) if name in self.values:
                return self.values[name]
            case ast.Name(name) if name in NAMED_NUMBERS:
                return builder.constant(NAMED_NUMBERS[name])
            case ast.UnaryOp(ast.UAdd(), operand):
                return self.write(operand)
            case ast.UnaryOp(ast.USub(), ast.Constant() as literal):
                return builder.negate(self.write(literal))
            case ast.UnaryOp(ast.USub(), operand):
                return builder.apply(NEG, self.write(operand))
            case ast.BinOp(left, ast.Pow(), right):
                return self._power(self.write(left), self.write(right))
            case ast.BinOp(left, sign, right) if type(sign) in _ARITHMETIC:
                return builder.apply(_ARITHMETIC[type(sign)], self.write(left), self.write(right))
            case ast.Call(ast.Name(name), arguments, []) if name in self.templates:
                operands = list(map(self.write, arguments))
                _check_arity(name, len(used_columns(self.templates[name])), operands)
                return builder.inline(self.templates[name], operands)
            case ast.Call(ast.Name(name), arguments, []):
                return write_call(builder, name, list(map(self.write, arguments)), self.definitions)
            case ast.IfExp(test, first, second):
                return builder.choose(
                    self._condition(test), partial(self.write, first), partial(self.write, second)
                )
        return self._logic(node)

    def _logic(self, node: ast.expr) -> int:
        match node:
            case ast.Compare(left, signs, rights) if all(type(sign) in _SIGNS for sign in signs):
                sides, spelled = list(map(self.write, [left, *rights])), [_SIGNS[type(s)] for s in signs]
                op, conditions = MUL, map(self.builder.compare, sides, spelled, sides[1:], strict=False)
            case ast.BoolOp(word, parts):
                op, conditions = MUL if isinstance(word, ast.And) else MAX, map(self._condition, parts)
            case ast.UnaryOp(ast.Not(), operand):
                return self.builder.opposite(self._condition(operand))
            case ast.BinOp(_, ast.BitXor(), _):
                raise InputError("write ** for a power, not ^")
            case _:
                raise InputError(f"a formula cannot hold {_spelled(node)}")
        return reduce(partial(self.builder.apply, op), conditions)

    def _condition(self, node: ast.expr) -> int:
        value = self.write(node)
        if isinstance(node, ast.Compare | ast.BoolOp):
            return value
        return self.builder.compare(self.builder.apply(ABS, value), ">", self.builder.constant(0.0))

    def _power(self, base: int, exponent: int) -> int:
        if (number := self.builder.number(exponent)) is not None and is_small_whole(number):
            return self.builder.whole_power(base, int(number))
        return self.builder.apply(POW, base, exponent)


@lru_cache(maxsize=1024)
def _parsed_definition(formula: str) -> tuple[ast.expr, int]:
    """With its arity, which the last letter in it gives."""
    try:
        tree = syntax_tree(formula)
    except InputError as error:
        raise InputError(f"cannot read the definition {formula!r}: {error}") from None
    names = _names(tree)
    if strangers := sorted(names - {*ascii_lowercase, *NAMED_NUMBERS}):
        raise InputError(f"the operands in {formula!r} must be named a, b and so on, not {strangers[0]!r}")
    return tree, max((ascii_lowercase.index(name) + 1 for name in names - {*NAMED_NUMBERS}), default=0)


def _spelled(node: ast.expr) -> str:
    try:
        return repr(ast.unparse(node))
    except ValueError:  # Python prints no whole number of thousands of digits
        return "such an expression"


def _callees(tree: ast.expr) -> set[ast.expr]:
    return {node.func for node in ast.walk(tree) if isinstance(node, ast.Call)}


def _leaves(tree: ast.expr) -> list[ast.Name]:
    called = _callees(tree)
    return [node for node in ast.walk(tree) if isinstance(node, ast.Name) and node not in called]


def _names(tree: ast.expr) -> set[str]:
    return {node.id for node in _leaves(tree)}


def _check_arity(name: str, arity: int, operands: Sequence[int]) -> None:
    if len(operands) != arity:
        raise InputError(f"{name!r} has {len(operands)} operand(s), but its definition takes {arity}")
