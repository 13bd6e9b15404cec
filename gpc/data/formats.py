"""A data file of any format as a sheet."""

from pathlib import Path

from gpc.codegen.errors import InputError
from gpc.codegen.names import printable
from gpc.data.cells import Sheet, read_bytes
from gpc.data.delimited import read_delimited
from gpc.data.reading import Reading
from gpc.files import FilePath


def read_sheet(path: FilePath, reading: Reading) -> Sheet:
    source, suffix, content = printable(str(path)), Path(path).suffix.lower(), read_bytes(path)
    if not content:
        raise InputError(f"{source} is empty")
    if suffix in (".xlsx", ".xlsm"):
        from gpc.data.binary import read_workbook

        _refuse(source, separator=reading.separator)
        return read_workbook(content, source, reading)
    _refuse(source, sheet=reading.sheet)
    if suffix in (".parquet", ".pq"):
        from gpc.data.binary import read_parquet

        _refuse(source, separator=reading.separator, decimal=reading.decimal, header=reading.header)
        return read_parquet(content, source)
    return read_delimited(Path(path), content, source, reading)


def _refuse(source: str, **flags: object) -> None:
    for flag, value in flags.items():
        if value is not None:
            raise InputError(f"--{flag} does not apply to a file such as {source}")
