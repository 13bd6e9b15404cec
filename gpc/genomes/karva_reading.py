"""From Karva text to checked genes."""

import re
from collections.abc import Iterator
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from gpc.codegen.errors import InputError
from gpc.codegen.names import QUOTED_NAME
from gpc.genomes.symbols import Symbol, Token, Vocabulary, arity, finite_number, whole
from gpc.representations.karva import tail_length
from gpc.representations.polynomials import COEFFICIENTS, TERMS

MARK = "?"

_INDEX = r"r\d{1,9}|\d"
_SETTING = r"(?m)^[ \t]*(?:C\d*|linking)[ \t]*="


class Gene(NamedTuple):
    symbols: tuple[Symbol, ...]  # the head and the tail
    dc: tuple[int, ...]
    constants: tuple[float, ...]


class WrittenGene(NamedTuple):
    symbols: list[Token]
    dc: list[Token]
    head: int | None
    tail: int


class KarvaText:
    """A chromosome, which lines such as `C1 = {0.5, 2}` and `linking = mul` may follow."""

    def __init__(self, text: str, head: int | None, largest_arity: int) -> None:
        if head is not None and (not isinstance(head, Integral) or head < 1):
            raise InputError(f"head must be a whole number of at least 1, not {head!r}")
        if largest_arity not in (1, 2):
            raise InputError(f"largest_arity must be 1 or 2, not {largest_arity!r}")
        self._tail = tail_length(head or 0, largest_arity)
        self.genes: list[WrittenGene] = []
        self.arrays: list[tuple[float, ...]] = []
        self.linking: str | None = None
        names = whole(text).split(_SETTING)
        chromosome, *stops = [*(name.start for name in names), len(text)]
        for word in whole(text[:chromosome])._replace(source=text).split(rf"(?:{QUOTED_NAME}|\S)+"):
            self._take_word(word, head)
        for name, stop in zip(names, stops, strict=True):
            self._take_setting(name, Token(text[name.end.start : stop], name.end.start, text))

    def symbol_tokens(self) -> Iterator[Token]:
        return (token for gene in self.genes for token in gene.symbols)

    def arrays_or(self, given: Any) -> list[tuple[float, ...]]:
        """An array for each gene. A lone array serves them all."""
        arrays = self.arrays if given is None else _checked_arrays(given)
        if len(arrays) > 1 and len(arrays) != len(self.genes):
            raise InputError(f"there are {len(arrays)} arrays of constants for {len(self.genes)} gene(s)")
        return arrays if len(arrays) > 1 else (arrays or [()]) * len(self.genes)

    def _take_word(self, word: Token, head: int | None) -> None:
        is_dotted = "." in word.text or "`" in word.text
        for place, token in enumerate(word.split(rf"{QUOTED_NAME}|[^.]+" if is_dotted else f"{_INDEX}|.")):
            gene = self.genes[-1] if self.genes else None
            if re.fullmatch(r"\d{1,9}" if is_dotted else _INDEX, token.text):
                if gene is None:
                    raise token.fault("a gene cannot start with its Dc domain")
                gene.dc.append(token)
            elif gene is None or gene.dc or (len(gene.symbols) == head + self._tail if head else place == 0):
                self.genes.append(WrittenGene([token], [], head, self._tail))
            else:
                gene.symbols.append(token)
        if not self.genes:
            raise word.fault("there is no symbol here")

    def _take_setting(self, name: Token, value: Token) -> None:
        label = name.text.strip(" \t=")
        if label == "linking":
            self.linking = value.text.strip()
        elif label in ("C", f"C{len(self.arrays) + 1}"):
            self.arrays.append(tuple(map(finite_number, value.split(r"[^\s,{}\[\]]+"))))
        else:
            raise name.fault(f"the array C{len(self.arrays) + 1} should come next")


def read_gene(
    written: WrittenGene, constants: tuple[float, ...], vocabulary: Vocabulary, any_constants: bool
) -> Gene:
    """Polynomials have unit coefficients only if no gene of the chromosome has constants."""
    has_polynomials = not TERMS.keys().isdisjoint(vocabulary.functions)
    symbols = tuple(_symbol(token, vocabulary, has_polynomials) for token in written.symbols)
    arities = [2 if symbol in TERMS else 0 if symbol == MARK else arity(symbol) for symbol in symbols]
    expressed = symbols[: _expressed_length(written, arities)]
    if written.head or len(expressed) < len(symbols):
        _check_domains(written, arities)
    if has_polynomials:
        most = COEFFICIENTS * (len(symbols) // 2)
        needed = COEFFICIENTS * sum(symbol in TERMS for symbol in expressed) * any_constants
    else:
        most, needed = written.tail if written.head else len(symbols) // 2 + 1, expressed.count(MARK)
    return Gene(
        symbols, _dc(written, most if written.head and written.dc else needed, most, constants), constants
    )


def _symbol(token: Token, vocabulary: Vocabulary, has_polynomials: bool) -> Symbol:
    symbol = MARK if token.text == MARK and not has_polynomials else vocabulary.meaning(token)
    if isinstance(symbol, float):
        raise token.fault("a constant is written as ?, with its index in the Dc domain")
    return symbol


def _expressed_length(written: WrittenGene, arities: list[int]) -> int:
    if written.head and len(arities) < (wanted := written.head + written.tail):
        fault = f"a gene with a head of {written.head} has {wanted} symbols, not {len(arities)}"
        raise written.symbols[-1].end.fault(fault)
    length = 1
    for position, count in enumerate(arities, 1):
        length += count
        if position == length:
            return length
    if written.head:
        _check_domains(written, arities)
    raise written.symbols[-1].end.fault(f"the gene lacks {length - len(arities)} operand(s)")


def _check_domains(written: WrittenGene, arities: list[int]) -> None:
    head = written.head or (len(arities) // 2 if 2 in arities else len(arities) - 1)
    hint = "" if written.head else "; for several genes without spaces between them, give the head's length"
    for token, count in zip(written.symbols[head:], arities[head:], strict=True):
        if count:
            raise token.fault(f"the function {token.text!r} is in a tail{hint}")
    if 2 in arities and len(arities) % 2 == 0:
        raise written.symbols[-1].end.fault(f"the tail must be one longer than the head{hint}")


def _dc(written: WrittenGene, least: int, most: int, constants: tuple[float, ...]) -> tuple[int, ...]:
    if not least <= len(written.dc) <= most:
        wanted = least if len(written.dc) < least else most
        raise (written.dc or written.symbols)[-1].end.fault(
            f"the gene needs a Dc domain of {wanted} index(es), not {len(written.dc)}"
        )
    indexes = tuple(int(token.text.lstrip("r")) for token in written.dc)
    for token, index in zip(written.dc, indexes, strict=True):
        if index >= len(constants):
            raise token.fault(f"the index {index} is beyond the gene's {len(constants)} constant(s)")
    return indexes


def _checked_arrays(given: Any) -> list[tuple[float, ...]]:
    try:
        arrays = [np.asarray(each, np.float64) for each in (given if np.ndim(given[0]) else [given])]
    except TypeError, ValueError, LookupError:
        arrays = []
    if not arrays or not all(array.ndim == 1 and np.isfinite(array).all() for array in arrays):
        raise InputError("constants must be a list of finite numbers, or such a list for each gene")
    return [tuple(array.tolist()) for array in arrays]
