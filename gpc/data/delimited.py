"""CSV and TSV files.

The `csv` module reads the first rows, which show the layout, and all of a file too small to repay the import
of pandas. The rest goes to pandas in blocks. It cannot say what is amiss in a row, so the `csv` module also
reads any block that pandas does not read cleanly.
"""

import csv
import io
import os
import re
import statistics
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import TextIO

from gpc.codegen.errors import InputError
from gpc.data.cells import Column, Record, Sheet
from gpc.data.numerals import with_marks
from gpc.data.reading import Reading
from gpc.data.records import SAMPLED_ROWS, continued, sheet_of

SMALL_FILE = 1 << 19  # in characters, as are the next two
BLOCK = 1 << 21
_BLOCK_PER_COLUMN = 1 << 12  # pandas has a cost for each column of each block
_FEWEST_FIRST_LINES = 20
_MOST_LINES_IN_A_CELL = 1000
_MOST_THREADS = 4
_SEPARATORS = "\t;|,"  # the later ones are likelier to be part of a cell
_QUOTED = re.compile(r'"[^"]*"')


def read_delimited(file: TextIO, source: str, reading: Reading) -> Sheet:
    start, surplus = _start(file, reading.header or 0)
    separator = reading.separator or _separator(start)
    sheet = sheet_of(_records(start, 1, separator, source), source, reading.header)
    sheet = with_marks(sheet, reading.decimal, usual="," if separator == ";" else ".")
    if surplus is None:
        return sheet
    blocks = _blocks(surplus, file, 1 + start.count("\n"), max(BLOCK, _BLOCK_PER_COLUMN * sheet.width))
    return replace(sheet, read_batches=_Remainder(sheet, separator, blocks).batches)


def _start(file: TextIO, header_line: int) -> tuple[str, str | None]:
    """The first rows, and what was read beyond them, or None if they are the whole file."""
    text = file.read(SMALL_FILE)
    if len(text) < SMALL_FILE:
        return text, None
    text += "".join(islice(file, header_line + _FEWEST_FIRST_LINES))
    lines = io.StringIO(_to_end_of_row(text, file))
    return _to_end_of_row("".join(islice(lines, header_line + 2 * SAMPLED_ROWS)), lines), lines.read()


def _to_end_of_row(text: str, file: TextIO) -> str:
    """A quoted cell may span lines. A quote that is never closed is an inch sign, or the like."""
    parts = [text, file.readline()]
    is_open = sum(part.count('"') for part in parts if '"' in part) % 2
    while is_open and len(parts) < _MOST_LINES_IN_A_CELL:
        parts.append(file.readline())
        is_open ^= parts[-1].count('"') % 2
    return "".join(parts)


def _blocks(surplus: str, file: TextIO, line: int, size: int) -> Iterator[tuple[str, int]]:
    """Whole rows, and the line at which they start."""
    while text := _to_end_of_row(surplus + file.read(size), file):
        yield text, line
        surplus, line = "", line + text.count("\n")


@dataclass(frozen=True)
class _Remainder:
    start: Sheet
    separator: str
    blocks: Iterator[tuple[str, int]]

    def batches(self, columns: list[Column]) -> Iterator[Sheet]:
        yield replace(self.start, columns=columns)
        threads = min(os.process_cpu_count() or 1, _MOST_THREADS)
        with ThreadPoolExecutor(threads) as pool:
            batches = pool.map(partial(self._batch, columns), self.blocks, buffersize=threads)
            yield from (batch for batch in batches if len(batch.lines))

    def _batch(self, columns: list[Column], block: tuple[str, int]) -> Sheet:
        from gpc.data.blocks import parsed_block

        return parsed_block(*block, self.separator, self.start, columns) or continued(
            self.start, columns, _records(*block, self.separator, self.start.source)
        )


def _separator(text: str) -> str:
    """The sniffer sees only the signs of a typical row: a title or a ragged row would make it give up."""
    lines = list(islice(filter(None, map(str.strip, _QUOTED.sub("_", text).split("\n"))), SAMPLED_ROWS))
    signs = ["_".join([sign for sign in _SEPARATORS if sign in line]) for line in lines]
    telling = [each for at, each in enumerate(signs) if each or at >= len(lines) // 2]
    typical = statistics.mode(reversed(telling)) if telling else ""
    sniffer = csv.Sniffer()
    sniffer.preferred = list(_SEPARATORS)
    # The added comma stands for a lone column.
    return sniffer.sniff(f"_{typical}_,", _SEPARATORS).delimiter


def _records(text: str, first_line: int, separator: str, source: str) -> Iterator[Record]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    line = first_line
    try:
        for cells in reader:
            yield Record(line, cells)
            line = first_line + reader.line_num
    except csv.Error as error:
        raise InputError(f"{source}, row {line}: check the quotes; each must enclose a whole cell") from error
