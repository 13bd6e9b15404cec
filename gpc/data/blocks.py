"""A block of a large text file, parsed by pandas.

pandas pads short rows, passes over stray quotes and reads True as 1, all without a word, so each is checked.
"""

import io
import re
import statistics
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd  # type: ignore[import-untyped]
from numpy.typing import NDArray

from gpc.data.cells import Cells, Column, Sheet
from gpc.data.numerals import MISSING

_QUOTE, _NEWLINE, _SPACE = b'"\n '
_FIRST_BYTE = np.dtype("S1")  # the cheapest type, for columns that nobody asked for


def parsed_block(text: str, line: int, separator: str, start: Sheet, columns: list[Column]) -> Sheet | None:
    """None if a row is amiss, or a cell that should be a number is not plainly one."""
    content = text.rstrip("\n").encode() + b"\n"
    if not separator.isascii() or b"\0" in content or (separator == " " and _has_runs_of_spaces(content)):
        return None
    if not (layout := _layout(np.frombuffer(content, np.uint8), ord(separator), line)):
        return None
    lines, separator_count = layout
    width, uneven = divmod(separator_count + len(lines), len(lines))
    if uneven or width < start.width:
        return None
    cells = _cells(content, separator, (len(lines), width), start, columns)
    if cells is None or (_may_be_blank(cells) and _has_blank_row(content, separator)):
        return None
    filled = [replace(column, cells=each) for column, each in zip(columns, cells, strict=True)]
    return replace(start, columns=filled, lines=lines)


def _layout(codes: NDArray[np.uint8], separator: int, line: int) -> tuple[Sequence[int], int] | None:
    """The line of each row, and the number of separators outside quotes."""
    is_separator, is_newline = codes == separator, codes == _NEWLINE
    quotes = np.flatnonzero(codes == _QUOTE)
    if not len(quotes):
        return range(line, line + np.count_nonzero(is_newline)), int(np.count_nonzero(is_separator))
    if len(quotes) % 2 or not _enclose_cells(codes, quotes, separator):
        return None
    stretches = np.diff(quotes, prepend=0, append=len(codes))
    is_outside = np.repeat(np.arange(len(stretches)) & 1 == 0, stretches)
    ends = np.flatnonzero(is_outside[is_newline])
    is_line_each = ends[-1] + 1 == len(ends)
    lines = range(line, line + len(ends)) if is_line_each else [line, *(line + 1 + ends[:-1]).tolist()]
    return lines, int(np.count_nonzero(is_separator & is_outside))


def _enclose_cells(codes: NDArray[np.uint8], quotes: NDArray[np.intp], separator: int) -> bool:
    """Each quote opens a cell, closes one, or is doubled. Place -1 holds the last newline."""
    before, after = codes[quotes[::2] - 1], codes[quotes[1::2] + 1]
    is_padded = (before == _SPACE) & (codes[quotes[::2] - 2] == separator)
    borders = [separator, _NEWLINE, _QUOTE]
    return bool((np.isin(before, borders) | is_padded).all() and np.isin(after, borders).all())


def _cells(
    content: bytes, separator: str, shape: tuple[int, int], start: Sheet, columns: list[Column]
) -> list[Cells] | None:
    mark = statistics.mode([column.mark for column in columns if column.mark] or ["."])
    places = [column.position - 1 for column in columns]
    numeric = {column.position - 1 for column in columns if column.mark == mark and not column.holds_labels}
    others = set(range(shape[1])) - numeric
    try:
        frame = pd.read_csv(
            io.BytesIO(content),
            sep=separator,
            decimal=mark,
            header=None,
            dtype=dict.fromkeys(others, _FIRST_BYTE) | dict.fromkeys(set(places) - numeric, object) or None,
            na_values=MISSING if len(numeric) == len(places) else dict.fromkeys(numeric, MISSING),
            keep_default_na=False,
            skipinitialspace=b" " in content,  # it slows the parser by a third
            skip_blank_lines=False,
            low_memory=False,  # or it infers types piece by piece, and joins the pieces
        )
    except ValueError, OverflowError:
        return None
    spacing = others - {column.position - 1 for column in start.columns}
    if frame.shape != shape or any(frame[at].to_numpy().any() for at in spacing):
        return None
    numbers = frame.drop(columns=list(others)) if others else frame
    if any(dtype.kind not in "iuf" for dtype in numbers.dtypes):
        return None
    values = dict(zip(numbers.columns, numbers.to_numpy(float).T, strict=True))
    return [values[at] if at in numeric else frame[at].tolist() for at in places]


def _may_be_blank(cells: list[Cells]) -> bool:
    return all(isinstance(each, list) or np.isnan(each).any() for each in cells)


def _has_blank_row(content: bytes, separator: str) -> bool:
    return bool(re.search(rb'\n[%b \t"]*\n' % re.escape(separator.encode()), b"\n" + content))


def _has_runs_of_spaces(content: bytes) -> bool:
    """They are one separator, so they cannot be counted."""
    return b"  " in b" " + content.replace(b"\n", b" ")
