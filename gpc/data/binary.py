"""Excel workbooks and Parquet files, which pandas reads."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import pandas as pd  # type: ignore[import-untyped]

from gpc.codegen.errors import InputError
from gpc.data.arrays import listed
from gpc.data.cells import Cells, Record, Sheet, filled_columns
from gpc.data.numerals import is_number
from gpc.data.reading import Reading
from gpc.data.records import sheet_of


def read_workbook(content: bytes, source: str, reading: Reading) -> Sheet:
    with _explaining_failure(source, "an Excel workbook", "openpyxl"):
        frames = pd.read_excel(
            io.BytesIO(content), None, header=None, dtype=object, na_filter=False, engine="openpyxl"
        )
    worksheets = {name: _records(frame, reading.decimal or ".") for name, frame in frames.items()}
    name = _chosen(worksheets, reading.sheet, source)
    sheet = sheet_of(worksheets[name], source, reading.header)
    if reading.sheet is None and len(worksheets) > 1:
        choice = f"Read the sheet {name!r} of {source}, since no other holds numbers."
        return replace(sheet, notes=(choice, *sheet.notes))
    return sheet


def read_parquet(content: bytes, source: str) -> Sheet:
    with _explaining_failure(source, "a Parquet file", "pyarrow"):
        frame = pd.read_parquet(io.BytesIO(content), engine="pyarrow")
    if frame.empty:
        raise InputError(f"{source} has no rows")
    # pandas turns the columns that it once saved from an index back into one.
    levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
    frame = frame.reset_index(levels) if levels else frame
    columns = filled_columns(
        [str(name).strip() for name in frame], (_cells(each) for _, each in frame.items())
    )
    return Sheet(source, columns, range(1, len(frame) + 1))


@contextmanager
def _explaining_failure(source: str, kind: str, package: str) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # about styles and the like
            yield
    except ImportError as error:
        raise InputError(f"reading {source} needs {package}: pip install {package}") from error
    except MemoryError:
        raise
    except Exception as error:  # damage surfaces as whatever the zip, XML or Arrow layer raises
        raise InputError(f"{source} is damaged, or is not {kind}") from error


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
    return [Record(line, [_text(cell, mark) for cell in row]) for line, row in enumerate(rows, 1)]


def _text(cell: object, mark: str) -> str:
    """A number becomes the text that reads back to it, so that one set of rules covers typed text too."""
    if isinstance(cell, bool):
        return str(int(cell))
    if cell != cell:  # an error value
        return ""
    return repr(cell).replace(".", mark) if isinstance(cell, float) else str(cell)


def _cells(series: Any) -> Cells:
    if series.dtype.kind in "biuf":
        return series.to_numpy(float, na_value=float("nan"))  # type: ignore[no-any-return]
    return [
        "" if is_absent else _text(cell, ".") for cell, is_absent in zip(series, series.isna(), strict=True)
    ]
