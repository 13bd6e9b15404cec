"""A CSV or TSV file as columns of text that remember their lines."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import charset_normalizer

from gpc.codegen.errors import InputError
from gpc.codegen.names import printable
from gpc.files import FilePath, explaining_failure

# A header is too little text to tell legacy code pages apart, so only the commonest is on offer.
_ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_16_le", "utf_32", "cp1252"]
_DELIMITERS = "\t;,"  # the later ones are likelier to be part of a name
_FIRST_RECORD = re.compile(r'(?=\S)(?:"[^"]*"|[^\r\n]){0,5000}')


@dataclass(frozen=True)
class Column:
    name: str
    position: int  # from 1
    cells: list[str]


@dataclass(frozen=True)
class Sheet:
    source: str
    delimiter: str
    columns: list[Column]
    lines: list[int]  # where each row starts in the file

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]


def read_sheet(path: FilePath) -> Sheet:
    """Rows and columns that hold nothing at all are left out."""
    source = printable(str(path))
    text = read_text(path, source)
    delimiter = _delimiter(text)
    records = _records(text, delimiter, source)
    _, header = next(records, (0, []))
    names = [name.strip() for name in _without_empty_end(header)]
    if not names:
        raise InputError(f"{source} is empty")
    cells, lines = _body(records, len(names), source)
    columns = [Column(name, at + 1, cells[at :: len(names)]) for at, name in enumerate(names)]
    columns = [column for column in columns if column.name or not _is_empty(column.cells)]
    return Sheet(source, delimiter, columns, lines)


def read_text(path: FilePath, source: str) -> str:
    with explaining_failure("read", path):
        content = Path(path).read_bytes()
    text = charset_normalizer.from_bytes(content, cp_isolation=_ENCODINGS, threshold=1.0).best()
    if text is None or "\0" in str(text):
        raise InputError(
            f"{source} is not a text file that gpc can read; save it as CSV or plain text in UTF-8"
        )
    return str(text)


def _delimiter(text: str) -> str:
    sniffer = csv.Sniffer()
    sniffer.preferred = list(_DELIMITERS)
    # Only the header is shown: it has no decimal commas. The added comma stands for a lone column.
    header = _FIRST_RECORD.search(text)
    sample = header[0].strip().replace("\n", " ") if header else ""
    return sniffer.sniff(sample + ",", _DELIMITERS).delimiter


def _records(text: str, delimiter: str, source: str) -> Iterator[tuple[int, list[str]]]:
    # Not pandas, which pads short rows without a word and cannot tell the line that a row came from.
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=True
    )
    line = 1
    try:
        for record in reader:
            if not _is_empty(record):
                yield line, record
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{source}, row {line}: check the quotes ({printable(str(error))})") from error


def _body(records: Iterator[tuple[int, list[str]]], width: int, source: str) -> tuple[list[str], list[int]]:
    """The cells row after row, and the line of each row."""
    cells: list[str] = []
    lines: list[int] = []
    for line, record in records:
        if len(record) != width:
            if len(record) < width or not _is_empty(record[width:]):
                hint = "; the file must start with one row that names every column"
                hint = hint if width == 1 or not lines else ""
                raise InputError(f"{source}, row {line}: {_count(record)}, but the header has {width}{hint}")
            del record[width:]
        cells += record
        lines.append(line)
    return cells, lines


def _count(cells: list[str]) -> str:
    return "1 cell" if len(cells) == 1 else f"{len(cells)} cells"


def _is_empty(cells: list[str]) -> bool:
    return not any(map(str.strip, cells))


def _without_empty_end(cells: list[str]) -> list[str]:
    return cells[: max((at + 1 for at, cell in enumerate(cells) if cell.strip()), default=0)]
