"""GEP and STROGANOFF chromosomes in Karva notation."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from string import ascii_uppercase
from typing import Any, ClassVar, Self

import numpy as np

from gpc.codegen import limits
from gpc.codegen.emit.formula import format_number
from gpc.codegen.errors import check_choice
from gpc.codegen.ir import Programs
from gpc.genomes.genome import Genome
from gpc.genomes.karva_reading import MARK, Gene, KarvaText, read_gene
from gpc.genomes.symbols import Symbol, Vocabulary
from gpc.representations.gep import lower_chromosomes
from gpc.representations.karva import LOCUS, Layout, Loci, grammar_of
from gpc.representations.parameters import LINKS, POLYNOMIAL_NAMES

_DIGITS = 10


@dataclass(frozen=True)
class Karva(Genome):
    """
    >>> print(Karva.parse("Q*+-abcd").to_model())
    sqrt((a + b)*(c - d))
    >>> print(Karva.parse("*?ab?102+a?bb001", head=2, constants=[[1.5, 2, 3], [4, 5]]).to_model())
    2*a + (a + 4)
    """

    genes: tuple[Gene, ...]
    inputs: tuple[str, ...]
    linking: str = "add"

    _words: ClassVar[Mapping[str, Any]] = {}  # what sets its vocabulary apart

    @classmethod
    def parse(
        cls,
        text: str,
        inputs: Sequence[str] | None = None,
        symbols: Mapping[str, str] | None = None,
        *,
        head: int | None = None,
        largest_arity: int = 2,
        linking: str | None = None,
        constants: Sequence[float] | Sequence[Sequence[float]] | None = None,
    ) -> Self:
        """Genes that stand apart need no `head`. `constants` is one array, or an array for each gene."""
        written = KarvaText(text, head, largest_arity)
        vocabulary = Vocabulary(inputs, symbols, written.symbol_tokens(), **cls._words)
        arrays = written.arrays_or(constants)
        genes = tuple(
            read_gene(gene, array, vocabulary, any(arrays))
            for gene, array in zip(written.genes, arrays, strict=True)
        )
        linking = linking or written.linking or "add"
        linking = Vocabulary(()).letters.get(linking, linking)
        check_choice("linking function", linking, LINKS)
        return cls(genes, vocabulary.inputs, linking)

    @classmethod
    def of_loci(
        cls, loci: Loci, layout: Layout, functions: Sequence[str], inputs: tuple[str, ...], linking: str
    ) -> Self:
        alphabet = _alphabet(functions, inputs)
        genes = (
            Gene(
                tuple(alphabet[number] for number in gene["symbol"][: layout.dc_start]),
                tuple(gene["symbol"][layout.dc_start : layout.array_start].tolist()),
                tuple(gene["constant"][layout.array_start :].tolist()),
            )
            for gene in loci.reshape(layout.genes, layout.width)
        )
        return cls(tuple(genes), inputs, linking)

    def lower(self) -> Programs:
        """Genes may differ in length, so each is put into the head of one that is long enough."""
        functions = list(Vocabulary((), **self._words).functions)
        numbers = {symbol: number for number, symbol in enumerate(_alphabet(functions, self.inputs))}
        head = max(len(gene.symbols) for gene in self.genes)
        array = max(len(gene.constants) for gene in self.genes)
        limits.CHARACTERS.check(len(self.genes) * (head + array))  # as if all were written that long
        grammar = grammar_of(functions, len(self.inputs), head, len(self.genes), self.linking, array)
        layout, loci = grammar.layout, np.zeros((len(self.genes), grammar.layout.width), LOCUS)
        for gene, (symbols, dc, constants) in zip(loci, self.genes, strict=True):
            gene["symbol"][: len(symbols)] = [numbers[symbol] for symbol in symbols]
            gene["symbol"][layout.dc_start :][: len(dc)] = dc
            gene["constant"][layout.array_start :][: len(constants)] = constants
        programs = lower_chromosomes(loci.reshape(1, -1), grammar)
        return programs._replace(outputs=programs.outputs[-1:], output_starts=np.array([0, 1]))

    def __str__(self) -> str:
        arrays = [
            f"C{number} = {{{', '.join(map(format_number, gene.constants))}}}"
            for number, gene in enumerate(self.genes, 1)
            if gene.constants
        ]
        return "\n".join(
            [self._chromosome(), *arrays] + [f"linking = {self.linking}"] * (self.linking != "add")
        )

    def _chromosome(self) -> str:
        """One character for each symbol if they all have one; otherwise names between dots."""
        spell = Vocabulary(self.inputs, **self._words).spell
        terse = [[spell(symbol, is_terse=True) for symbol in gene.symbols] for gene in self.genes]
        if all(len(word) == 1 and word != "r" for words in terse for word in words):
            return " ".join("".join(words) + _dc(gene) for words, gene in zip(terse, self.genes, strict=True))
        dotted = (".".join(map(spell, gene.symbols)) + "." * (len(gene.symbols) == 1) for gene in self.genes)
        return " ".join(
            f"{words} {_dc(gene)}".rstrip() for words, gene in zip(dotted, self.genes, strict=True)
        )


class Stroganoff(Karva):
    """The capitals A to P are F1 to F16. Without a Dc domain, the polynomials have unit coefficients.

    >>> print(Stroganoff.parse("Bab012345", constants=[0.5, 2, 3, 0, 0, 0]).to_model())
    0.5 + 2*a + 3*b
    """

    _words: ClassVar[Mapping[str, Any]] = {
        "functions": POLYNOMIAL_NAMES,
        "letters": dict(zip(ascii_uppercase, POLYNOMIAL_NAMES, strict=False)),
    }


def _alphabet(functions: Sequence[str], inputs: Sequence[str]) -> list[Symbol]:
    return [*functions, *range(len(inputs)), MARK]


def _dc(gene: Gene) -> str:
    return "".join(f"{'r' * (len(gene.constants) > _DIGITS)}{index}" for index in gene.dc)
