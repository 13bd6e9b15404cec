"""Parquet files. pandas cannot read one in batches, so its engine is called directly."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa  # type: ignore[import-untyped]
import pyarrow.parquet as pq  # type: ignore[import-untyped]

from gpc.codegen.errors import InputError
from gpc.data.cells import Cells, Column, Sheet, explaining_damage, text_of
from gpc.data.numerals import with_marks
from gpc.data.records import SAMPLED_ROWS

BATCH_CELLS = 1 << 21
_FEWEST_BATCH_ROWS = 1 << 10
_BUFFER_BYTES = 1 << 16  # for each column; without it a whole row group is held
_PERIOD = "a period of time"
_UNNAMED_INDEX = re.compile(r"__index_level_\d+__")

_Origin = str | range  # a field of the file, or an index that pandas saved as its bounds


def read_parquet(path: str, source: str) -> Sheet:
    """The sheet itself holds only the first cells of the columns that are not numbers."""
    with explaining_damage(source, "a Parquet file"):
        file = pq.ParquetFile(pa.OSFile(path), buffer_size=_BUFFER_BYTES, pre_buffer=False)
        schema = file.schema_arrow
        origins = _origins(schema, file.metadata.num_rows)
        fields = [field.name for field in schema if not _is_numeric(field.type)]
        first = next(file.iter_batches(SAMPLED_ROWS, columns=fields), None) if fields else None
        texts = {} if first is None else dict(zip(first.schema.names, map(_text, first.columns), strict=True))
    texts |= {field.name: [_PERIOD] for field in schema if _is_period(field)}
    if not (origins and file.metadata.num_rows):
        raise InputError(f"{source} has no rows")
    columns = [
        Column(name.strip(), position, texts.get(origin, np.empty(0)))
        for position, (name, origin) in enumerate(origins, 1)
    ]
    sheet = with_marks(Sheet(source, columns, range(1, file.metadata.num_rows + 1), len(columns)), None)
    batches = partial(_batches, file, [origin for _, origin in origins], sheet)
    return replace(sheet, read_batches=batches, row_count=len(sheet.lines))


def _origins(schema: Any, row_count: int) -> list[tuple[str, _Origin]]:
    """A named index comes first, as it does in pandas."""
    origins: list[tuple[str, _Origin]] = []
    names, index = schema.names, (schema.pandas_metadata or {}).get("index_columns", [])
    for level in index:
        if isinstance(level, str):
            origins += [(level, level)] * (level in names and not _UNNAMED_INDEX.fullmatch(level))
        elif level["name"] is not None and level["name"] not in names:
            steps = range(level["start"], level["stop"], level["step"])
            origins += [(str(level["name"]), steps)] * (len(steps) == row_count)
    return origins + [(name, name) for name in names if name not in index]


def _batches(file: Any, origins: list[_Origin], sheet: Sheet, columns: list[Column]) -> Iterator[Sheet]:
    wanted = [origins[column.position - 1] for column in columns]
    size, done = max(BATCH_CELLS // len(origins), _FEWEST_BATCH_ROWS), 0
    with explaining_damage(sheet.source, "a Parquet file"):
        for batch in file.iter_batches(size, columns=[each for each in wanted if isinstance(each, str)]):
            rows, done = slice(done, done + len(batch)), done + len(batch)
            arrays = (batch[each] if isinstance(each, str) else pa.array(each[rows]) for each in wanted)
            filled = [
                replace(column, cells=_cells(array, column))
                for column, array in zip(columns, arrays, strict=True)
            ]
            yield replace(sheet, columns=filled, lines=sheet.lines[rows])


def _is_numeric(kind: Any) -> bool:
    return bool(pa.types.is_floating(kind) or pa.types.is_integer(kind) or pa.types.is_boolean(kind))


def _is_period(field: Any) -> bool:
    """Such as a month. It is stored as a whole number, which means nothing to a user."""
    return bool((field.metadata or {}).get(b"ARROW:extension:name") == b"pandas.period")


def _cells(array: Any, column: Column) -> Cells:
    if isinstance(column.cells, list) and _is_numeric(array.type):
        return [_PERIOD] * len(array)
    if column.holds_labels or not _is_numeric(array.type):
        return _text(array)
    return np.asarray(array.to_numpy(zero_copy_only=False), np.float64)


def _text(array: Any) -> list[str]:
    if pa.types.is_nested(array.type) or isinstance(array, pa.ExtensionArray):  # Arrow cannot encode these
        return list(map(text_of, array.to_pylist()))
    encoded = array.dictionary_encode()
    distinct = np.array([*map(text_of, encoded.dictionary.to_pylist()), ""], object)
    return list(distinct[encoded.indices.cast("int64").fill_null(-1).to_numpy()])
