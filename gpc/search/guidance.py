"""Children that are not left to chance: each gets the best of many terms for one place in its mother."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from gpc.codegen.ir import Indexes
from gpc.codegen.passes.inlining import Inlined, inline
from gpc.representations.primitives import Primitives
from gpc.representations.protocol import Genomes
from gpc.representations.randomness import Streams, new_streams, uniforms
from gpc.representations.tree import lower_trees
from gpc.representations.tree_edits import NODE
from gpc.representations.tree_grafts import MOST_NEW_NODES, SOCKET, fill_sockets, open_sockets
from gpc.representations.tree_terms import LONGEST_TERM, combine, draw_branches
from gpc.runtime.backend import Backend
from gpc.runtime.dataset import Dataset, empty_lines
from gpc.runtime.gains import Lines, Sockets, term_gains
from gpc.runtime.products import BLOCK_LINES
from gpc.search.archive import Archive, Entries
from gpc.search.rules import Rules
from gpc.search.scaling import scaled

_WINDOW = 128
_MOST_TERMS, _MOST_NUMBERS = 1024, 2_500_000
_ROUNDS = (0.12, 0.5, 1.0)  # the share of the stock that exists after each
_SHARE, _SHARE_WITH_FEW_INPUTS, _FEW_INPUTS = 0.6, 0.25, 3
_GRAFT_NODES = 3
_SHELF_LIFE = 3


class Stock(NamedTuple):
    """Terms that keep the rules, in random order."""

    trees: Genomes
    lines: Lines  # each scaled to a mean square of one
    sizes: Indexes
    prices: Indexes


@dataclass(frozen=True)
class Guide:
    primitives: Primitives
    data: Dataset
    backend: Backend
    rules: Rules
    stock: Stock | None = None
    age: int = 0  # of the stock, in generations

    @property
    def share(self) -> float:
        """Of the children. Few inputs leave less to choose from, so bolder edits get more of a chance."""
        return _SHARE_WITH_FEW_INPUTS if self.primitives.input_count <= _FEW_INPUTS else _SHARE

    def after(self, archive: Archive, generator: np.random.Generator) -> Guide:
        """The guide for later generations."""
        return (
            replace(self, age=self.age + 1)
            if self.stock and self.age < _SHELF_LIFE
            else self._restocked(archive, generator)
        )

    def _restocked(self, archive: Archive, generator: np.random.Generator) -> Guide:
        count, rows = min(_MOST_TERMS, _MOST_NUMBERS // self.data.row_count), self.data.row_count
        trees, lines = np.zeros((count, LONGEST_TERM), NODE), empty_lines(count, rows, self.data.form)
        done = 0
        for stop in (round(share * count) for share in _ROUNDS):
            streams, new = new_streams(generator, stop - done), trees[done:stop]
            if done:
                combine(trees[:done], lines[:done, :rows], self.primitives, streams, new)
            else:
                draw_branches(archive.genomes, archive.places, self.primitives, streams, new)
            lines[done:stop, :rows] = self.backend.values(self._lowered(new).programs, self.data)[:, :rows]
            done = stop
        return replace(self, stock=self._sound(trees, lines, generator), age=0)

    def improve(self, mothers: Genomes, entries: Entries, streams: Streams) -> Genomes:
        """In place, given the mothers' entries."""
        stock, count = self.stock, len(mothers)
        if stock is None or count == 0 or len(stock.trees) < BLOCK_LINES:
            return mothers
        drafts, sockets = np.empty((count, mothers.shape[1] + MOST_NEW_NODES), NODE), np.empty(count, SOCKET)
        open_sockets(
            mothers, self.primitives.max_size, streams, np.empty(mothers.shape[1], NODE), drafts, sockets
        )
        window = min(_WINDOW, len(stock.trees) // BLOCK_LINES * BLOCK_LINES)
        firsts = (uniforms(streams) * (len(stock.trees) - window + 1)).astype(np.int64)
        lowered = self._lowered(drafts)
        values = lowered.renumbered(sockets["length"] - 1 - sockets["position"])
        gains = term_gains(
            Sockets(scaled(lowered.programs, entries), values, firsts),
            stock.lines,
            window,
            self.data,
            self.backend,
        )
        terms = firsts[:, None] + np.arange(window)
        worth = (
            gains / (stock.prices[terms] + _GRAFT_NODES) * (stock.sizes[terms] <= sockets["room"][:, None])
        )
        fill_sockets(
            drafts,
            sockets,
            stock.trees,
            np.where(worth.max(axis=1) > 0, firsts + worth.argmax(axis=1), -1),
            mothers,
        )
        return mothers

    def _lowered(self, trees: Genomes) -> Inlined:
        return inline(lower_trees(trees), self.rules.macros)

    def _sound(self, trees: Genomes, lines: Lines, generator: np.random.Generator) -> Stock:
        lowered, rows = self._lowered(trees), self.data.row_count
        prices, sizes = self.rules.prices(lowered.source), self.rules.sizes(lowered.source)
        with np.errstate(all="ignore"):
            scales = np.sqrt(rows / np.einsum("ij,ij->i", lines[:, :rows], lines[:, :rows]))
        is_sound = (scales > 0) & (scales < np.inf) & (prices <= self.rules.most_price)
        kept = generator.permutation(np.flatnonzero(is_sound & self.rules.are_safe(lowered.programs)))
        result = empty_lines(len(kept), rows, self.data.form)
        np.take(lines, kept, axis=0, out=result, mode="clip")
        result[:, rows:] = 0
        result *= scales[kept, None]
        return Stock(np.take(trees, kept, axis=0), result, sizes[kept], prices[kept])
