"""The population: on each of a few islands, the best distinct formulas of every size."""

import copy
import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gpc.codegen.ir import Floats, Indexes
from gpc.codegen.kernels import helper, kernel
from gpc.codegen.passes.writing import Record
from gpc.representations.protocol import Genomes, Parents
from gpc.representations.randomness import Stream, Streams, below, chance, uniforms
from gpc.search.state import State, array_like, packed, require

# A formula is `scale*value + offset`, where `value` is one of the outputs of its genome's program.
ENTRY = np.dtype(
    [
        ("loss", "f8"),  # infinite in an empty place
        ("unexplained", "f8"),  # the fraction of the variance
        ("scale", "f8"),
        ("offset", "f8"),
        ("shape", "u8"),  # the hash of the formula without its constants
        ("size", "i8"),
        ("value", "i8"),
        ("island", "i8"),
    ]
)
Entries = NDArray[np.void]

ISLANDS = 4
_PLACES = 8  # in a niche
_OWN_NICHES = 24  # sizes up to this have a niche each; larger ones share, by ratio
_SAME_LOSS = 1e-4  # formulas whose losses differ by less than this fraction are taken for one function
_FOREIGN_FATHERS = 0.1
_REFUSED = -1


class Candidates(NamedTuple):
    genomes: Genomes
    entries: Entries


class Niches(NamedTuple):
    entries: Entries  # by island, niche and place
    bars: Floats  # by island and niche: the unexplained variance that a newcomer should beat
    of_size: Indexes


class Archive:
    def __init__(self, max_size: int, example: Genomes) -> None:
        sizes = np.arange(max_size + 1)
        shared = _OWN_NICHES * (1 + np.log(np.maximum(sizes, _OWN_NICHES) / _OWN_NICHES))
        of_size = np.minimum(sizes, shared.astype(np.int64))
        entries = np.zeros((ISLANDS, of_size[-1] + 1, _PLACES), ENTRY)
        entries["loss"] = math.inf
        self.niches = Niches(entries, np.ones(entries.shape[:2]), of_size)
        self.genomes = np.zeros((entries.size, *example.shape[1:]), example.dtype)
        self.places = np.empty(0, np.int64)

    @property
    def entries(self) -> Entries:
        """In the order of `genomes`."""
        return self.niches.entries.reshape(-1)

    @property
    def members(self) -> Entries:
        return np.take(self.entries, self.places)

    @property
    def is_empty(self) -> bool:
        return len(self.places) == 0

    def after(self, arrivals: list[Candidates]) -> Archive:
        """A new archive that has taken in the candidates. Other threads may still be reading this one."""
        archive = copy.copy(self)
        archive.niches, archive.genomes = copy.deepcopy(self.niches), _as_bytes(self.genomes).copy()
        for genomes, entries in arrivals:
            _admit_each(entries, _as_bytes(genomes), archive.niches, archive.genomes)
        _set_bars(archive.niches)
        archive.genomes = archive.genomes.view(self.genomes.dtype).reshape(self.genomes.shape)
        archive.places = np.flatnonzero(archive.entries["loss"] < math.inf)
        return archive

    def state(self) -> State:
        genomes = self.everyone().genomes
        return {
            "entries": packed(self.entries),
            "bars": packed(self.niches.bars),
            "genomes": packed(genomes),
        }

    def restored(self, state: State) -> Archive:
        """The caller checks the genomes."""
        archive, (entries, bars, of_size) = copy.copy(self), self.niches
        archive.niches = Niches(
            array_like(entries, state["entries"]), array_like(bars, state["bars"]), of_size
        )
        require(len(archive.niches.entries) == len(archive.niches.bars) == ISLANDS, "an archive")
        archive.places = np.flatnonzero(archive.entries["loss"] < math.inf)
        members, genomes = archive.members, array_like(self.genomes, state["genomes"])
        is_at_home = members["island"] == archive.places // entries[0].size
        is_sound = (
            is_at_home & (members["size"] >= 0) & (members["size"] < len(of_size)) & (members["loss"] >= 0)
        )
        require(is_sound.all() and len(genomes) == len(members), "an archive")
        archive.genomes = np.zeros_like(self.genomes)
        archive.genomes[archive.places] = genomes
        return archive

    def choose_parents(self, streams: Streams) -> Parents:
        mothers, fathers = np.empty((2, len(streams)), np.int64)
        island_starts = np.searchsorted(self.places, np.arange(ISLANDS + 1) * (len(self.genomes) // ISLANDS))
        _choose_parents(self.entries, self.places, island_starts, streams, mothers, fathers)
        return Parents(self.genomes, self.entries["value"].copy(), mothers, fathers)

    def tournament_winners(self, streams: Streams, size: int) -> Indexes:
        entrants = self.places[(uniforms(streams, size) * len(self.places)).astype(np.int64)]
        return np.asarray(entrants[np.arange(len(streams)), self.entries["loss"][entrants].argmin(axis=1)])

    def everyone(self) -> Candidates:
        return self._at(self.places)

    def best(self) -> Candidates:
        """On a tie, the smallest."""
        entries = self.members
        return self._at(self.places[np.lexsort((entries["size"], entries["loss"]))[:1]])

    def best_of_each_size(self, count: int = 1) -> Candidates:
        entries = self.members
        ranked = np.lexsort((entries["loss"], entries["size"]))
        ranked = ranked[np.sort(np.unique(entries["shape"][ranked], return_index=True)[1])]
        sizes = entries["size"][ranked]
        return self._at(self.places[ranked[np.arange(len(sizes)) - np.searchsorted(sizes, sizes) < count]])

    def _at(self, places: Indexes) -> Candidates:
        return Candidates(np.take(self.genomes, places, axis=0), self.entries[places])


def _as_bytes(genomes: Genomes) -> NDArray[np.uint8]:
    """One kernel then serves every representation, and copying is not done field by field."""
    return genomes.reshape(len(genomes), math.prod(genomes.shape[1:])).view(np.uint8)


@kernel
def _admit_each(
    entries: Entries, genomes: NDArray[np.uint8], niches: Niches, kept: NDArray[np.uint8]
) -> None:
    for index in range(len(entries)):
        entry = entries[index]
        island, niche = niches.entries[entry.island], niches.of_size[entry.size]
        place = _place_for(entry, island[niche])
        if place != _REFUSED and not _has_twin(entry, island[:niche]):
            island[niche, place] = entry
            line = kept[(entry.island * len(island) + niche) * _PLACES + place]
            for byte in range(len(line)):
                line[byte] = genomes[index, byte]


@helper
def _place_for(entry: Record, niche: Entries) -> int:
    """That of its twin, or else of the worst. A tie replaces the holder, so unused genes can drift."""
    place = 0
    for other in range(len(niche)):
        if niche[other].loss < math.inf and (
            niche[other].shape == entry.shape or _same_loss(entry, niche[other])
        ):
            place = other
            break
        if niche[other].loss > niche[place].loss:
            place = other
    return place if entry.loss <= niche[place].loss and entry.loss < math.inf else _REFUSED


@helper
def _has_twin(entry: Record, smaller: Entries) -> bool:
    found = False
    for niche in range(len(smaller)):
        for place in range(_PLACES):
            found |= _same_loss(entry, smaller[niche, place])
    return found


@helper
def _same_loss(entry: Record, other: Record) -> bool:
    return bool(abs(entry.loss - other.loss) <= _SAME_LOSS * entry.loss)


@kernel
def _set_bars(niches: Niches) -> None:
    """A full niche sets a bar for all larger ones, and evicts their members that do not clear it."""
    for island in range(ISLANDS):
        loss_bar, bar = math.inf, 1.0
        for niche in range(niches.entries.shape[1]):
            worst_loss = most_unexplained = 0.0
            for place in range(_PLACES):
                entry = niches.entries[island, niche, place]
                entry.loss = entry.loss if entry.loss < loss_bar else math.inf
                worst_loss = max(worst_loss, entry.loss)
                most_unexplained = max(most_unexplained, entry.unexplained)
            if worst_loss < math.inf:
                loss_bar, bar = worst_loss, min(bar, most_unexplained)
            niches.bars[island, niche] = bar


@kernel
def _choose_parents(
    entries: Entries,
    members: Indexes,
    island_starts: Indexes,
    streams: Streams,
    mothers: Indexes,
    fathers: Indexes,
) -> None:
    for index in range(len(streams)):
        stream = streams[index]
        island = entries[_any_of(members, stream)].island
        locals_ = members[island_starts[island] : island_starts[island + 1]]
        one, other = _any_of(locals_, stream), _any_of(locals_, stream)
        mothers[index] = one if entries[one].loss < entries[other].loss else other
        fathers[index] = _any_of(members if chance(stream, _FOREIGN_FATHERS) else locals_, stream)


@helper
def _any_of(members: Indexes, stream: Stream) -> int:
    return int(members[below(stream, len(members))])
