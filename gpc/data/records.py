"""Rows of text, from a text file or a worksheet, as named columns."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, compress, islice

from gpc.codegen.errors import InputError
from gpc.data.cells import Column, Record, Sheet, counted, filled_columns, is_empty
from gpc.data.header import Top, find_top

SAMPLED_ROWS = 200


def sheet_of(records: Iterable[Record], source: str, header_line: int | None) -> Sheet:
    """Rows and columns that hold nothing at all are left out."""
    filled = _filled(records)
    first = list(islice(filled, SAMPLED_ROWS + (header_line or 0)))
    if not first:
        raise InputError(f"{source} is empty")
    top = find_top(first, header_line, source)
    if top.length == len(first):
        raise InputError(f"{source} has a header but no rows")
    names = _names(top.header) if top.header else [""] * len(first[top.length].cells)
    cells, lines = _body(chain(first[top.length :], filled), len(names), top.header is not None, source)
    columns = filled_columns(names, (cells[at :: len(names)] for at in range(len(names))))
    return Sheet(
        source,
        columns if top.header else list(map(_numbered, columns)),
        lines,
        len(names),
        has_header=top.header is not None,
        notes=tuple(_omissions(top, source)),
    )


def continued(start: Sheet, columns: list[Column], records: Iterable[Record]) -> Sheet:
    """Later rows of the same table, in some of its columns."""
    cells, lines = _body(_filled(records), start.width, start.has_header, start.source)
    for at in sorted(set(range(start.width)) - {column.position - 1 for column in start.columns}):
        for line in compress(lines, map(str.strip, cells[at :: start.width])):
            raise InputError(
                f"{start.source}, row {line}: column {at + 1} has no name and is empty in the first rows, "
                "but not here; name it in a header"
            )
    filled = [replace(column, cells=cells[column.position - 1 :: start.width]) for column in columns]
    return replace(start, columns=filled, lines=lines)


def _filled(records: Iterable[Record]) -> Iterator[Record]:
    return (record for record in records if not is_empty(record.cells))


def _names(header: Record) -> list[str]:
    names = [name.strip() for name in header.cells]
    while not names[-1]:
        names.pop()
    return names


def _numbered(column: Column) -> Column:
    return replace(column, name=f"column{column.position}")


def _body(
    records: Iterable[Record], width: int, has_header: bool, source: str
) -> tuple[list[str], list[int]]:
    """The cells row after row, and the line of each row."""
    cells: list[str] = []
    lines: list[int] = []
    for line, record in records:
        if len(record) != width:
            if len(record) < width or not is_empty(record[width:]):
                model = "the header" if has_header else "the first row"
                hint = "" if lines and width > 1 else "; if the file is sound, give --header or --separator"
                raise InputError(
                    f"{source}, row {line}: {counted(len(record), 'cell')}, but {model} has {width}{hint}"
                )
            del record[width:]
        cells += record
        lines.append(line)
    return cells, lines


def _omissions(top: Top, source: str) -> Iterator[str]:
    for records, place in ((top.title, "above the table"), (top.units, "below the header")):
        if records:
            text = " ".join(filter(None, map(str.strip, records[0].cells)))
            yield f"Left out {counted(len(records), 'row')} {place} in {source}, starting with {text[:40]!r}."
