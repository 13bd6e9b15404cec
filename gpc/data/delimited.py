"""CSV and TSV files.

pandas reads the bulk of a large plain file. It pads short rows without a word and cannot tell the line that
a row came from, so any other file goes through the `csv` module, as does one too small to repay the import.
"""

import csv
import io
import re
import statistics
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

from gpc.codegen.errors import InputError
from gpc.codegen.names import printable
from gpc.data.cells import Cells, Record, Sheet, decoded
from gpc.data.numerals import OTHER_MARK, is_number, settled_mark
from gpc.data.reading import Reading
from gpc.data.records import SAMPLED_ROWS, sheet_of

LARGE_BYTES = 1 << 19
_SEPARATORS = "\t;|,"  # the later ones are likelier to be part of a cell
_QUOTED = re.compile(r'"[^"]*"')


def read_delimited(path: Path, content: bytes, source: str, reading: Reading) -> Sheet:
    # A pipe cannot be read a second time.
    if (
        len(content) > LARGE_BYTES
        and path.is_file()
        and (sheet := _read_plain(path, content, source, reading))
    ):
        return sheet
    return _read_text(decoded(content, source), source, reading)[0]


def _read_text(text: str, source: str, reading: Reading) -> tuple[Sheet, str]:
    separator = reading.separator or _separator(text[:LARGE_BYTES])
    sheet = sheet_of(_records(text, separator, source), source, reading.header)
    return replace(sheet, usual_mark="," if separator == ";" else "."), separator


def _separator(text: str) -> str:
    """The sniffer sees only the signs of a typical row: a title or a ragged row would make it give up."""
    lines = list(islice(filter(None, map(str.strip, _QUOTED.sub("_", text).splitlines())), SAMPLED_ROWS))
    signs = ["_".join(sign for sign in _SEPARATORS if sign in line) for line in lines]
    telling = [each for at, each in enumerate(signs) if each or at >= len(lines) // 2]
    typical = statistics.mode(reversed(telling)) if telling else ""
    sniffer = csv.Sniffer()
    sniffer.preferred = list(_SEPARATORS)
    # The added comma stands for a lone column.
    return sniffer.sniff(f"_{typical}_,", _SEPARATORS).delimiter


def _records(text: str, separator: str, source: str) -> Iterator[Record]:
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=True
    )
    line = 1
    try:
        for cells in reader:
            yield Record(line, cells)
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{source}, row {line}: check the quotes ({printable(str(error))})") from error


def _read_plain(path: Path, content: bytes, source: str, reading: Reading) -> Sheet | None:
    """None, unless the rows have no quotes, no gaps and one decimal mark. The first ones show the layout."""
    first_lines = list(islice(io.BytesIO(content), 2 * SAMPLED_ROWS))
    try:
        top, separator = _read_text(decoded(b"".join(first_lines), source), source, reading)
    except InputError:  # the cut may be at fault, and not the file
        return None
    start = sum(map(len, b"".join(first_lines).splitlines(keepends=True)[: top.lines[0] - 1]))
    mark = reading.decimal or settled_mark(top)
    if mark is None or mark == separator:
        return None
    if any(content.find(sign.encode(), start) >= 0 for sign in {'"', "\0", OTHER_MARK[mark]} - {separator}):
        return None
    if not (cells := _parsed(path, top, separator, mark)):
        return None
    columns = [replace(column, cells=each) for column, each in zip(top.columns, cells, strict=True)]
    return replace(
        top, columns=columns, lines=range(top.lines[0], top.lines[0] + len(cells[0])), usual_mark=mark
    )


def _parsed(path: Path, top: Sheet, separator: str, mark: str) -> list[Cells]:
    """The cells of each column, or nothing if a row is amiss."""
    import pandas as pd  # type: ignore[import-untyped]

    kinds = [float if is_number(str(column.cells[0])) else object for column in top.columns]
    try:
        frame = pd.read_csv(
            path.absolute(),  # it uses several cores on a path, and only one on bytes
            compression=None,
            skiprows=top.lines[0] - 1,
            quoting=csv.QUOTE_NONE,  # so that it skips lines and not records
            sep=separator,
            decimal=mark,
            header=None,
            dtype=dict(enumerate(kinds)),
            na_filter=False,
            skip_blank_lines=False,
        )
    except ValueError:
        return []
    if not (frame.shape[1] == len(kinds) == top.columns[-1].position and float in kinds):
        return []
    cells = [frame[at].to_numpy() if kind is float else frame[at].tolist() for at, kind in enumerate(kinds)]
    has_padded_rows = kinds[-1] is object and "" in cells[-1]
    return [] if has_padded_rows else cells
