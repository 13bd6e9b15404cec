"""The content of a data file: its bytes, its text, and its cells with their places."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import charset_normalizer

from gpc.codegen.errors import InputError
from gpc.codegen.ir import Floats
from gpc.files import FilePath, explaining_failure

# A header is too little text to tell legacy code pages apart, so only the commonest is on offer.
_ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_16_le", "utf_32", "cp1252"]

Cells = list[str] | Floats  # text, or numbers in which NaN is a missing value


class Record(NamedTuple):
    line: int
    cells: list[str]


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    position: int  # from 1
    cells: Cells


@dataclass(frozen=True, eq=False)
class Sheet:
    source: str
    columns: list[Column]
    lines: Sequence[int]  # where each row starts in the file
    usual_mark: str = "."  # the decimal mark, unless the numbers show another
    has_header: bool = True
    notes: tuple[str, ...] = ()

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    def bad_cell(self, column: str, row: int, fault: str) -> InputError:
        return InputError(f"{self.source}, row {self.lines[row]}, column {column!r}: {fault}")

    def missing_cell(self, column: str, row: int) -> InputError:
        return self.bad_cell(column, row, "the value is missing; --skip-missing passes over such rows")


def read_bytes(path: FilePath) -> bytes:
    with explaining_failure("read", path):
        return Path(path).read_bytes()


def read_text(path: FilePath, source: str) -> str:
    return decoded(read_bytes(path), source)


def decoded(content: bytes, source: str) -> str:
    matches = charset_normalizer.from_bytes(content, cp_isolation=_ENCODINGS, threshold=1.0)
    # On a few rows its ranking is no guide, and other text is hardly ever valid UTF-8.
    text = min(matches, key=lambda each: "utf_8" not in each.could_be_from_charset, default=None)
    if text is None or "\0" in str(text):
        raise InputError(
            f"{source} is not a text file that gpc can read; save it as CSV or plain text in UTF-8"
        )
    return str(text)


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
