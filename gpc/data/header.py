"""Telling the header from a title above it, and from the measurements below it."""

from dataclasses import dataclass
from itertools import pairwise, takewhile, zip_longest

from gpc.codegen.errors import InputError
from gpc.data.cells import Record
from gpc.data.numerals import is_missing, is_number, number_in


@dataclass(frozen=True)
class Top:
    """The records that come before the measurements."""

    title: list[Record]
    header: Record | None
    units: list[Record]

    @property
    def length(self) -> int:
        return len(self.title) + (self.header is not None) + len(self.units)


def find_top(records: list[Record], header_line: int | None, source: str) -> Top:
    """`records` are the first of the file. Only the columns that hold numbers further down tell anything."""
    lower = records[len(records) // 2 :]
    columns = zip_longest(*(record.cells for record in lower), fillvalue="")
    places = [at for at, cells in enumerate(columns) if any(map(is_number, cells))]
    if header_line == 0:
        return Top(list(takewhile(lambda record: _is_title(record, places), records)), None, [])
    if header_line is not None:
        return _top_as_told(records, places, header_line, source)
    at = _likeliest_header(records, places)
    if at is None:
        _check_plainly_data(records, source)
        return Top([], None, [])
    _check_plainly_header(records[at], places, source)
    _check_only_header(records[at:], places, source)
    return Top(records[:at], records[at], [])


def _top_as_told(records: list[Record], places: list[int], line: int, source: str) -> Top:
    lines = [record.line for record in records]
    if line not in lines:
        raise InputError(f"{source} has nothing in row {line} to be the header")
    at = lines.index(line)
    units = takewhile(lambda record: _is_text(record, places), records[at + 1 :])
    return Top(records[:at], records[at], list(units))


def _likeliest_header(records: list[Record], places: list[int]) -> int | None:
    """The first row of labels that spans the table, or else the last one above the numbers."""
    narrow = None
    for at, record in enumerate(records):
        cells = _cells_at(record, places)
        if all(map(is_number, cells)):
            return narrow if places else 0
        if any(map(_is_label, cells)):
            may_have_index = places[0] == 0 and len(places) > 2  # which is saved without a name
            if all(cells[may_have_index:]):
                return at
            narrow = at
    return narrow


def _check_plainly_data(records: list[Record], source: str) -> None:
    """Columns are often numbered, or named after years or wavelengths."""
    rest = ([number_in(cell) for cell in record.cells if is_number(cell)] for record in records)
    first = next(rest)
    is_rising = len(first) > 1 and all(a < b for a, b in pairwise(first))
    stands_out = is_rising and _are_whole(first) and not all(map(_are_whole, rest))
    if stands_out or first == list(range(max(len(first), 3))):
        raise _doubtful(records[0], source)


def _are_whole(row: list[float]) -> bool:
    return all(number.is_integer() for number in row)


def _check_plainly_header(record: Record, places: list[int], source: str) -> None:
    """A row of measurements with one bad cell must not be taken for names."""
    cells = _cells_at(record, places)
    numerals = list(filter(is_number, cells))
    if 2 * len(numerals) > len(cells) or not all(map(str.isdigit, numerals)):
        raise _doubtful(record, source)


def _check_only_header(records: list[Record], places: list[int], source: str) -> None:
    header, *rest = records
    rivals = list(takewhile(lambda record: _is_text(record, places), rest))
    if rivals:
        raise InputError(
            f"{source}: rows {header.line} to {rivals[-1].line} hold text where the others hold numbers; "
            "give --header ROW, the row that names the columns"
        )


def _doubtful(record: Record, source: str) -> InputError:
    return InputError(
        f"{source}: row {record.line} could be names or measurements; "
        f"give --header {record.line}, or --header 0 if there is no header"
    )


def _is_text(record: Record, places: list[int]) -> bool:
    """It has words where the other rows have numbers, and no measurement."""
    cells = _cells_at(record, places)
    return any(map(_is_label, cells)) and not any(map(is_number, cells))


def _is_title(record: Record, places: list[int]) -> bool:
    is_short = len(record.cells) <= max(places, default=0)
    return _is_text(record, places) or (is_short and not any(_cells_at(record, places)))


def _is_label(cell: str) -> bool:
    return not (is_missing(cell) or is_number(cell))


def _cells_at(record: Record, places: list[int]) -> list[str]:
    return [record.cells[at].strip() if at < len(record.cells) else "" for at in places]
