"""MEP chromosomes as numbered listings."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from gpc.codegen.errors import InputError
from gpc.codegen.ir import INSTRUCTION, Code, Instruction, Programs
from gpc.codegen.names import QUOTED_NAME
from gpc.codegen.passes.dead_code import extract
from gpc.genomes.genome import Genome
from gpc.genomes.symbols import Symbol, Token, Vocabulary, arity, fields_of, symbol_of, whole
from gpc.model import Model
from gpc.population import Population
from gpc.representations.mep import lower_genes

_LABEL = r"(?:\d{1,9}|output)\s*:"
_WORD = rf"{QUOTED_NAME}|{_LABEL}|[^\s,;]+"


class Gene(NamedTuple):
    symbol: Symbol
    operands: tuple[int, ...]  # earlier genes, counted from 0


@dataclass(frozen=True)
class Listing(Genome):
    """Every gene encodes a formula. `output` is the one that stands for the chromosome, counted from 1.

    >>> listing = Listing.parse("1: a, 2: b, 3: + 1 2, 4: * 3 1")
    >>> print(listing.to_model(), "|", listing.to_model(gene=3))
    (a + b)*a | a + b
    """

    genes: tuple[Gene, ...]
    inputs: tuple[str, ...]
    output: int

    @classmethod
    def parse(
        cls, text: str, inputs: Sequence[str] | None = None, symbols: Mapping[str, str] | None = None
    ) -> Listing:
        """The output is the last gene, unless the listing ends with a line such as `output: 3`."""
        lines = _lines(whole(text))
        chosen = lines.pop() if len(lines) > 1 and lines[-1][0].text.startswith("output") else None
        vocabulary = Vocabulary(inputs, symbols, (token for line in lines for token in line[1:2]))
        genes = tuple(_gene(line, number, vocabulary) for number, line in enumerate(lines, 1))
        output = _addresses(chosen[0], chosen[1:], 1, len(genes))[0] + 1 if chosen else len(genes)
        return cls(genes, vocabulary.inputs, output)

    @classmethod
    def of_code(cls, code: Code, inputs: tuple[str, ...], value: int) -> Listing:
        steps = (Instruction(*fields) for fields in code.tolist())
        genes = (Gene(symbol_of(step.op, step.column, step.constant), step.operands) for step in steps)
        return cls(tuple(genes), inputs, value + 1)

    def lower(self) -> Programs:
        return self._formulas([self.output - 1])

    def to_model(self, gene: int | None = None) -> Model:
        if gene is not None and gene not in range(1, len(self.genes) + 1):
            raise InputError(f"the genes are numbered from 1 to {len(self.genes)}; there is no gene {gene!r}")
        return Model(self._formulas([(gene or self.output) - 1]), self.inputs)

    def to_population(self) -> Population:
        """The formula of each gene."""
        return Population(self._formulas(range(len(self.genes))), self.inputs)

    def _formulas(self, values: Sequence[int]) -> Programs:
        code = np.empty((1, len(self.genes)), INSTRUCTION)
        for position, (symbol, operands) in enumerate(self.genes):
            (op, column, constant), operands = fields_of(symbol), operands or (position,)
            code[0, position] = Instruction(op, operands[0], operands[-1], column, constant)
        return extract(lower_genes(code), np.zeros(len(values), np.int64), np.array(values, np.int64))[0]

    def __str__(self) -> str:
        spell = Vocabulary(self.inputs).spell
        lines = [
            " ".join([f"{number}: {spell(symbol)}", *(str(operand + 1) for operand in operands)])
            for number, (symbol, operands) in enumerate(self.genes, 1)
        ]
        return "\n".join(lines + [f"output: {self.output}"] * (self.output != len(self.genes)))


def _lines(source: Token) -> list[list[Token]]:
    tokens = source.split(_WORD) or [source]
    starts = [place for place, token in enumerate(tokens) if re.fullmatch(_LABEL, token.text)]
    if starts[:1] != [0]:
        raise tokens[0].fault("a listing starts with '1:'")
    return [tokens[start:stop] for start, stop in pairwise([*starts, len(tokens)])]


def _gene(line: list[Token], number: int, vocabulary: Vocabulary) -> Gene:
    label, *words = line
    if label.text.rstrip(": \t") != str(number):
        raise label.fault(f"gene {number} should come next")
    if not words:
        raise label.fault(f"gene {number} is empty")
    symbol = vocabulary.meaning(words[0])
    if number == 1 and arity(symbol):
        raise words[0].fault("the first gene must be a terminal")
    return Gene(symbol, _addresses(words[0], words[1:], arity(symbol), number - 1))


def _addresses(owner: Token, words: list[Token], count: int, last: int) -> tuple[int, ...]:
    if len(words) != count:
        raise owner.fault(f"{owner.text[:40]!r} takes {count} address(es), not {len(words)}")
    for word in words:
        if not (re.fullmatch(r"\d{1,9}", word.text) and 1 <= int(word.text) <= last):
            raise word.fault(f"{word.text[:40]!r} is not the number of an earlier gene")
    return tuple(int(word.text) - 1 for word in words)
