"""The content of a data file: its bytes, its text, and its cells with their places."""

import io
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple, TextIO

import charset_normalizer

from gpc.codegen.errors import InputError
from gpc.codegen.ir import Floats
from gpc.files import FilePath, explaining_failure

# A header is too little text to tell legacy code pages apart, so only the commonest is on offer.
_ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_16_le", "utf_32", "cp1252"]

_HIGH_BYTES = bytes(range(128, 256))

Cells = list[str] | Floats  # text, or numbers in which NaN is a missing value


class Record(NamedTuple):
    line: int
    cells: list[str]


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    position: int  # from 1
    cells: Cells
    mark: str | None = None  # the decimal mark, if the first rows settle it
    holds_labels: bool = False  # then its cells are text as written


@dataclass(frozen=True, eq=False)
class Sheet:
    """A whole table, or the start of one that is read in batches, or a batch."""

    source: str
    columns: list[Column]
    lines: Sequence[int]  # where each row starts in the file
    width: int  # with the columns that are mere spacing
    has_header: bool = True
    notes: tuple[str, ...] = ()
    read_batches: Callable[[list[Column]], Iterator[Sheet]] | None = None
    row_count: int | None = None  # of all the batches, if the file states it

    def batches(self, columns: list[Column]) -> Iterator[Sheet]:
        """All the rows, in these of its columns. The file is read once, so this may be called once."""
        return self.read_batches(columns) if self.read_batches else iter([replace(self, columns=columns)])

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    def bad_cell(self, column: str, row: int, fault: str) -> InputError:
        return InputError(f"{self.source}, row {self.lines[row]}, column {column!r}: {fault}")

    def missing_cell(self, column: str, row: int) -> InputError:
        return self.bad_cell(column, row, "the value is missing; --skip-missing passes over such rows")


def read_text(path: FilePath, source: str) -> str:
    with explaining_failure("read", path):
        content = Path(path).read_bytes()
    return content.decode(_encoding(content, source))


def text_stream(file: io.BufferedReader[io.FileIO], source: str) -> TextIO:
    """With every line end as LF. The encoding is that of the bytes in the buffer."""
    start = file.peek()
    if not (file.seekable() and len(start) == os.fstat(file.fileno()).st_size):  # it may end within a letter
        start = start[: len(start) // 4 * 4] if b"\0" in start else start.rstrip(_HIGH_BYTES)
    return io.TextIOWrapper(file, _encoding(start, source), errors="replace")


def _encoding(content: bytes, source: str) -> str:
    matches = charset_normalizer.from_bytes(content, cp_isolation=_ENCODINGS, threshold=1.0)
    # On a few rows its ranking is no guide, and other text is hardly ever valid UTF-8.
    text = min(matches, key=lambda each: "utf_8" not in each.could_be_from_charset, default=None)
    if text is None or "\0" in str(text):
        raise InputError(
            f"{source} is not a text file that gpc can read; save it as CSV or plain text in UTF-8"
        )
    return "utf_8_sig" if {"ascii", "utf_8"} & {*text.could_be_from_charset} else text.encoding


@contextmanager
def explaining_damage(source: str, kind: str) -> Iterator[None]:
    try:
        yield
    except ImportError, MemoryError:
        raise
    except Exception as error:  # damage surfaces as whatever the zip, XML or Arrow layer raises
        raise InputError(f"{source} is damaged, or is not {kind}") from error


def text_of(cell: object, mark: str = ".") -> str:
    """A number becomes the text that reads back to it, so that one set of rules covers typed text too."""
    if isinstance(cell, bool):
        return str(int(cell))
    if cell is None or cell != cell:
        return ""
    return repr(cell).replace(".", mark) if isinstance(cell, float) else str(cell)


def filled_columns(names: Sequence[str], columns: Iterable[Cells]) -> list[Column]:
    """Those with neither a name nor cells are mere spacing."""
    return [
        Column(name, position, cells)
        for position, (name, cells) in enumerate(zip(names, columns, strict=True), 1)
        if name or not (isinstance(cells, list) and is_empty(cells))
    ]


def is_empty(cells: list[str]) -> bool:
    return not any(map(str.strip, cells))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
