"""GEP's genetic operators, after Ferreira. Each keeps functions out of the tails."""

from typing import NamedTuple

from gpc.codegen.ir import Indexes
from gpc.codegen.kernels import helper, subroutine, view_helper
from gpc.representations.karva import Layout, Loci
from gpc.representations.parameters import GepParameters
from gpc.representations.randomness import Stream, below, between, chance, failures

ONE_POINT, TWO_POINT, WHOLE_GENE = range(3)


class Rates(NamedTuple):
    mutation: float
    inversion: float
    is_transposition: float
    ris_transposition: float
    transposon_length: int
    gene_transposition: float
    dc_mutation: float
    dc_inversion: float
    dc_transposition: float
    constant_mutation: float
    min_constant: float
    max_constant: float
    recombination: tuple[float, float, float]  # by kind

    @classmethod
    def of(cls, parameters: GepParameters) -> Rates:
        own = {name: getattr(parameters, name) for name in cls._fields if name != "recombination"}
        recombination = parameters.one_point, parameters.two_point, parameters.gene_recombination
        return cls(**own, recombination=recombination)


@subroutine
def draw_chromosome(loci: Loci, layout: Layout, rates: Rates, stream: Stream) -> None:
    for start in range(0, len(loci), layout.width):
        for position in range(layout.width):
            _redraw(loci, start, position, layout, rates, stream)
        loci[start].symbol = below(stream, layout.function_count)


@subroutine
def modify(loci: Loci, layout: Layout, rates: Rates, stream: Stream, spare: Indexes) -> None:
    """All the operators that need one chromosome. `spare` is as long as a gene."""
    _mutate(loci, 0, layout.dc_start, rates.mutation, layout, rates, stream)
    if _happens(rates.inversion, stream):
        _invert(_any_gene(loci, layout, stream, 0, layout.head), stream)
    if _happens(rates.is_transposition, stream) and layout.head > 1:
        source, target = (
            _any_gene(loci, layout, stream, 0, layout.dc_start),
            _any_gene(loci, layout, stream, 1, layout.head),
        )
        _transpose(source, target, rates, stream, spare)
    if _happens(rates.ris_transposition, stream):
        _transpose_to_root(_any_gene(loci, layout, stream, 0, layout.dc_start), layout, rates, stream, spare)
    if _happens(rates.gene_transposition, stream) and layout.genes > 1:
        _move_to_front(loci, layout.width, 1 + below(stream, layout.genes - 1))
    if layout.array_start > layout.dc_start:
        _modify_constants(loci, layout, rates, stream, spare)


@helper
def _modify_constants(loci: Loci, layout: Layout, rates: Rates, stream: Stream, spare: Indexes) -> None:
    first, stop = layout.dc_start, layout.array_start
    _mutate(loci, first, stop, rates.dc_mutation, layout, rates, stream)
    _mutate(loci, stop, layout.width, rates.constant_mutation, layout, rates, stream)
    if _happens(rates.dc_inversion, stream):
        _invert(_any_gene(loci, layout, stream, first, stop), stream)
    if _happens(rates.dc_transposition, stream):
        source, target = (
            _any_gene(loci, layout, stream, first, stop),
            _any_gene(loci, layout, stream, first, stop),
        )
        _transpose(source, target, rates, stream, spare)


@subroutine
def exchanged_part(kind: int, layout: Layout, stream: Stream) -> tuple[int, int]:
    """The loci that a recombination swaps. An array of constants goes with the end of its Dc domain."""
    if kind == WHOLE_GENE:
        start = below(stream, layout.genes) * layout.width
        return start, start + layout.width
    one, other = _cut(layout, stream), layout.genes * layout.width
    if kind == TWO_POINT:
        other = _cut(layout, stream)
    return min(one, other), max(one, other)


@subroutine
def swap(one: Loci, other: Loci) -> None:
    for position in range(len(one)):
        first, second = one[position], other[position]
        first.symbol, second.symbol = second.symbol, first.symbol
        first.constant, second.constant = second.constant, first.constant


@helper
def _cut(layout: Layout, stream: Stream) -> int:
    bond = 1 + below(stream, layout.genes * layout.array_start - 1)
    return bond // layout.array_start * layout.width + bond % layout.array_start


@helper
def _happens(rate: float, stream: Stream) -> bool:
    return rate > 0 and chance(stream, rate)


@subroutine
def _mutate(
    loci: Loci, first: int, stop: int, rate: float, layout: Layout, rates: Rates, stream: Stream
) -> None:
    """Redraw each of these positions of every gene at the rate."""
    start, position = 0, first + failures(stream, rate)
    while start < len(loci):
        if position < stop:
            _redraw(loci, start, position, layout, rates, stream)
            position += 1 + failures(stream, rate)
        else:
            start, position = start + layout.width, position - (stop - first)


@helper
def _redraw(loci: Loci, start: int, position: int, layout: Layout, rates: Rates, stream: Stream) -> None:
    locus = loci[start + position]
    if position < layout.dc_start:
        least = layout.function_count * (position >= layout.head)
        locus.symbol = least + below(stream, layout.symbol_count - least)
    elif position < layout.array_start:
        locus.symbol = below(stream, layout.width - layout.array_start)
    else:
        locus.constant = between(stream, rates.min_constant, rates.max_constant)


@view_helper
def _any_gene(loci: Loci, layout: Layout, stream: Stream, first: int, stop: int) -> Loci:
    start = below(stream, layout.genes) * layout.width
    return loci[start + first : start + stop]


@subroutine
def _invert(domain: Loci, stream: Stream) -> None:
    one, other = below(stream, len(domain)), below(stream, len(domain))
    first, last = min(one, other), max(one, other)
    while first < last:
        domain[first].symbol, domain[last].symbol = domain[last].symbol, domain[first].symbol
        first, last = first + 1, last - 1


@helper
def _transpose(source: Loci, target: Loci, rates: Rates, stream: Stream, spare: Indexes) -> None:
    first, length = below(stream, len(source)), 1 + below(stream, rates.transposon_length)
    _insert(source[first : first + length], target[below(stream, len(target)) :], spare)


@helper
def _transpose_to_root(gene: Loci, layout: Layout, rates: Rates, stream: Stream, spare: Indexes) -> None:
    """The stretch starts at the first function from a random point of the head on, if there is one."""
    for first in range(below(stream, layout.head), layout.head):
        if gene[first].symbol < layout.function_count:
            _insert(
                gene[first : first + 1 + below(stream, rates.transposon_length)], gene[: layout.head], spare
            )
            return


@subroutine
def _insert(stretch: Loci, target: Loci, spare: Indexes) -> None:
    """At the front of the target, which loses its last symbols. The two may overlap."""
    for position in range(len(target)):
        is_new = position < len(stretch)
        spare[position] = stretch[position].symbol if is_new else target[position - len(stretch)].symbol
    for position in range(len(target)):
        target[position].symbol = spare[position]


@helper
def _move_to_front(loci: Loci, width: int, gene: int) -> None:
    for start in range(gene * width, 0, -width):
        swap(loci[start - width : start], loci[start : start + width])
