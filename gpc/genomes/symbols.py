"""The symbols of written genomes: finding them in text, their meanings and their spellings."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from gpc.codegen import limits
from gpc.codegen.emit.formula import format_number
from gpc.codegen.errors import InputError, check_choice
from gpc.codegen.names import PLAIN_NAME, QUOTED_NAME, check_names, printable, unquote
from gpc.codegen.operators import BY_NAME, BY_OPCODE, CONSTANT, INPUT, OPCODES

NUMBER = r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?"
SIGNS = {"+": "add", "-": "sub", "*": "mul", "/": "div", "%": "pdiv", "^": "pow"}
_TYPESET_SIGNS = {"\N{MINUS SIGN}": "sub", "\N{MULTIPLICATION SIGN}": "mul", "\N{DIVISION SIGN}": "div"}
LETTERS = {"Q": "sqrt", "E": "exp", "L": "log", "S": "sin", "C": "cos", "T": "tan"}

Symbol = str | int | float  # a function's name, an input's column, or a constant


class Token(NamedTuple):
    text: str
    start: int
    source: str

    def fault(self, cause: str) -> InputError:
        line, column = (
            self.source.count("\n", 0, self.start),
            self.start - self.source.rfind("\n", 0, self.start),
        )
        place = f"line {line + 1}, position {column}" if "\n" in self.source.strip() else f"position {column}"
        return InputError(printable(f"malformed genome at {place}: {cause}"))

    def split(self, pattern: str) -> list[Token]:
        return [
            Token(found[0], self.start + found.start(), self.source)
            for found in re.finditer(pattern, self.text)
        ]

    @property
    def end(self) -> Token:
        return Token("", self.start + len(self.text.rstrip()), self.source)


def whole(text: str) -> Token:
    if not isinstance(text, str):
        raise InputError(f"a genome is written as a string, not as {type(text).__name__}")
    if not text.strip():
        raise InputError("the genome is empty")
    limits.CHARACTERS.check(len(text))
    return Token(text, 0, text)


def finite_number(token: Token) -> float:
    text = token.text.replace("\N{MINUS SIGN}", "-")
    if not re.fullmatch(NUMBER, text) or abs(float(text)) == float("inf"):
        raise token.fault(f"{token.text[:40]!r} is not a finite number")
    return float(text)


class Vocabulary:
    """A word means, in this order: what the user's map says, a function by name, an input, a usual letter."""

    def __init__(
        self,
        inputs: Sequence[str] | None,
        symbols: Mapping[str, str] | None = None,
        tokens: Iterable[Token] = (),
        functions: Collection[str] = BY_NAME,
        letters: Mapping[str, str] = SIGNS | _TYPESET_SIGNS | LETTERS,
    ) -> None:
        self.letters, self.functions = letters, {name: name for name in functions}
        for symbol, name in (symbols or {}).items():
            self.functions[symbol] = letters.get(name, name)
            check_choice("function", self.functions[symbol], functions)
        self.inputs = check_names(self._names_among(tokens) if inputs is None else inputs)
        self._columns = {name: column for column, name in enumerate(self.inputs)}

    def meaning(self, token: Token) -> Symbol:
        if token.text in self.functions:
            return self.functions[token.text]
        if re.fullmatch(NUMBER, token.text):
            return finite_number(token)
        if unquote(token.text) in self._columns:
            return self._columns[unquote(token.text)]
        if token.text in self.letters:
            return self.letters[token.text]
        raise token.fault(f"{token.text[:40]!r} is neither a function nor an input")

    def spell(self, symbol: Symbol, is_terse: bool = False) -> str:
        """Terse spellings are single letters, where there are such."""
        if isinstance(symbol, float):
            return format_number(symbol)
        if isinstance(symbol, int):
            name = self.inputs[symbol]
            is_plain = re.fullmatch(PLAIN_NAME, name) and name not in self.functions
            return name if is_plain else "`" + name.replace("`", "``") + "`"
        free = (each for each, name in self.letters.items() if name == symbol and each not in self._columns)
        return next((each for each in free if each.isascii() and (is_terse or each in SIGNS)), symbol)

    def _names_among(self, tokens: Iterable[Token]) -> list[str]:
        """Sorted, with x2 before x10."""
        words = {token.text for token in tokens} - set(self.functions) - set(self.letters)
        names = {unquote(word) for word in words if re.fullmatch(f"{PLAIN_NAME}|{QUOTED_NAME}", word)}
        return sorted(names, key=lambda name: (re.sub(r"\d+", lambda run: run[0].zfill(20), name), name))


def arity(symbol: Symbol) -> int:
    return BY_NAME[symbol].arity if isinstance(symbol, str) else 0


def fields_of(symbol: Symbol) -> tuple[int, int, float]:
    """The opcode, column and constant."""
    if isinstance(symbol, str):
        return OPCODES[symbol], 0, 0.0
    return (INPUT, symbol, 0.0) if isinstance(symbol, int) else (CONSTANT, 0, symbol)


def symbol_of(op: int, column: int, constant: float) -> Symbol:
    return column if op == INPUT else constant if op == CONSTANT else BY_OPCODE[op].name
