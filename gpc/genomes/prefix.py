"""Trees as prefix strings, as in TinyGP and PIPE."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from gpc.codegen.ir import Programs
from gpc.codegen.names import QUOTED_NAME
from gpc.genomes.genome import Genome
from gpc.genomes.symbols import NUMBER, SIGNS, Symbol, Token, Vocabulary, arity, fields_of, symbol_of, whole
from gpc.representations.protocol import Genomes
from gpc.representations.tree import lower_trees
from gpc.representations.tree_edits import NODE

_WORD = rf"{QUOTED_NAME}|[()]|[^\s(),]+"
_INFIX_SIGNS = {name: sign for sign, name in SIGNS.items()} | {"pdiv": "/"}


@dataclass(frozen=True)
class Prefix(Genome):
    """
    >>> tree = Prefix.parse("(* (+ a 2.5) (sin b))")
    >>> print(tree)
    * + a 2.5 sin b
    >>> print(tree.to_model())
    (a + 2.5)*sin(b)
    """

    symbols: tuple[Symbol, ...]
    inputs: tuple[str, ...]

    @classmethod
    def parse(
        cls, text: str, inputs: Sequence[str] | None = None, symbols: Mapping[str, str] | None = None
    ) -> Prefix:
        """Words apart, with or without Lisp's brackets; or one character for each symbol, as in `+a*bc`."""
        source = whole(text)
        tokens = source.split(_WORD)
        if len(tokens) == 1 and _is_compact(tokens[0], inputs, symbols):
            tokens = tokens[0].split(".")
        vocabulary = Vocabulary(inputs, symbols, tokens)
        return cls(tuple(_read(tokens, vocabulary, source.end)), vocabulary.inputs)

    @classmethod
    def of_nodes(cls, nodes: Genomes, inputs: tuple[str, ...]) -> Prefix:
        return cls(tuple(symbol_of(*node) for node in nodes.tolist()), inputs)

    def lower(self) -> Programs:
        return lower_trees(np.array([[fields_of(symbol) for symbol in self.symbols]], NODE))

    def infix(self) -> str:
        """Fully bracketed, as TinyGP prints it: `/` stands for either division."""
        vocabulary, pieces = Vocabulary(self.inputs), []
        after_operands: list[str] = [""]
        for symbol in self.symbols:
            if isinstance(symbol, str):
                sign = _INFIX_SIGNS.get(symbol)
                pieces.append("(" if sign else f"{symbol}(")
                after_operands += [")", f" {sign} " if sign else ", "][: arity(symbol)]
                continue
            pieces += [vocabulary.spell(symbol), after_operands.pop()]
            while pieces[-1] == ")":
                pieces.append(after_operands.pop())
        return "".join(pieces)

    def __str__(self) -> str:
        return " ".join(map(Vocabulary(self.inputs).spell, self.symbols))


def _is_compact(word: Token, inputs: Sequence[str] | None, symbols: Mapping[str, str] | None) -> bool:
    """A lone word is a terminal, unless it starts with a function."""
    vocabulary, first = Vocabulary(inputs or (), symbols), word.text[0]
    is_function = first in vocabulary.functions or first in vocabulary.letters
    return is_function and not re.fullmatch(NUMBER, word.text) and word.text not in vocabulary.inputs


def _read(tokens: list[Token], vocabulary: Vocabulary, end: Token) -> list[Symbol]:
    symbols: list[Symbol] = []
    brackets: list[int] = []  # for each open one, how many subtrees will be missing when it closes
    missing = 1
    for token in tokens:
        if token.text == ")":
            if not brackets or brackets.pop() != missing:
                raise token.fault("this bracket closes nothing, or an operand is missing before it")
        elif missing == (brackets[-1] if brackets else 0):
            raise token.fault(f"{token.text[:40]!r} follows a tree that is already complete")
        elif token.text == "(":
            brackets.append(missing - 1)
        else:
            symbols.append(vocabulary.meaning(token))
            missing += arity(symbols[-1]) - 1
    if missing or brackets:
        raise end.fault(f"the tree lacks {missing} operand(s)" if missing else "a bracket is still open")
    return symbols
