"""A data file of any format as a sheet."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from gpc.codegen.errors import InputError
from gpc.codegen.names import printable
from gpc.data.cells import Sheet, text_stream
from gpc.data.delimited import SMALL_FILE, read_delimited
from gpc.data.reading import Reading
from gpc.files import FilePath, explaining_failure


@contextmanager
def open_sheet(path: FilePath, reading: Reading) -> Iterator[Sheet]:
    source, suffix = printable(str(path)), Path(path).suffix.lower()
    with explaining_failure("read", path), io.BufferedReader(io.FileIO(path), SMALL_FILE) as file:
        if not file.peek():
            raise InputError(f"{source} is empty")
        if suffix in (".xlsx", ".xlsm"):
            from gpc.data.workbook import read_workbook

            _refuse(source, separator=reading.separator)
            with _needing("openpyxl", source):
                sheet = read_workbook(file.read(), source, reading)
            yield sheet
        elif suffix in (".parquet", ".pq"):
            with _needing("pyarrow", source):
                from gpc.data.parquet import read_parquet

            _refuse(source, sheet=reading.sheet, separator=reading.separator)
            _refuse(source, decimal=reading.decimal, header=reading.header)
            yield read_parquet(str(path), source)
        else:
            _refuse(source, sheet=reading.sheet)
            with text_stream(file, source) as text:
                yield read_delimited(text, source, reading)


@contextmanager
def _needing(package: str, source: str) -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise InputError(f"reading {source} needs {package}: pip install {package}") from error


def _refuse(source: str, **flags: object) -> None:
    for flag, value in flags.items():
        if value is not None:
            raise InputError(f"--{flag} does not apply to a file such as {source}")
