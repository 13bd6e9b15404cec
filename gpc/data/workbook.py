"""Excel workbooks, which pandas reads."""

import io
import warnings
from dataclasses import replace
from typing import Any

import pandas as pd  # type: ignore[import-untyped]

from gpc.codegen.errors import InputError
from gpc.data.arrays import listed
from gpc.data.cells import Record, Sheet, explaining_damage, text_of
from gpc.data.numerals import is_number, with_marks
from gpc.data.reading import Reading
from gpc.data.records import sheet_of


def read_workbook(content: bytes, source: str, reading: Reading) -> Sheet:
    with (
        explaining_damage(source, "an Excel workbook"),
        warnings.catch_warnings(action="ignore", category=UserWarning),  # about styles and the like
    ):
        frames = pd.read_excel(
            io.BytesIO(content), None, header=None, dtype=object, na_filter=False, engine="openpyxl"
        )
    worksheets = {name: _records(frame, reading.decimal or ".") for name, frame in frames.items()}
    name = _chosen(worksheets, reading.sheet, source)
    sheet = with_marks(sheet_of(worksheets[name], source, reading.header), reading.decimal)
    if reading.sheet is None and len(worksheets) > 1:
        choice = f"Read the sheet {name!r} of {source}, since no other holds numbers."
        return replace(sheet, notes=(choice, *sheet.notes))
    return sheet


def _chosen(worksheets: dict[str, list[Record]], wanted: str | None, source: str) -> str:
    names = list(worksheets)
    if wanted is not None:
        if wanted not in names:
            raise InputError(f"{source} has no sheet {wanted!r}; its sheets are {listed(names)}")
        return wanted
    tables = [name for name in names if any(any(map(is_number, row.cells)) for row in worksheets[name])]
    if len(tables) > 1:
        raise InputError(f"{source} has numbers in the sheets {listed(tables)}; choose one with --sheet")
    return (tables or names)[0]


def _records(frame: Any, mark: str) -> list[Record]:
    rows = frame.to_numpy().tolist()
    return [Record(line, [text_of(cell, mark) for cell in row]) for line, row in enumerate(rows, 1)]
