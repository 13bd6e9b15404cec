"""A routine's table as C, and the code that finds a row in it."""

import textwrap

from gpc.codegen.c.syntax import NUMBER_TYPES
from gpc.codegen.routines.steps import Column, Routine

_ROWS_ON_THEIR_OWN_LINES = 2  # from this many columns
_LINE_WIDTH = 100

_SCAN = """\
const {row} *row = {table} + {last};
while ({x} < row->start) --row;"""

_BISECT = """\
const {row} *row = {table};
for (int count = {count}; count > 1; count -= count/2) {{
    if ({x} >= row[count/2].start) row += count/2;
}}"""

_SEARCHES = {"scan": _SCAN, "bisect": _BISECT, "row": "const {row} *row = {table} + {x};"}


def table_definition(routine: Routine, name: str) -> str:
    """The widest columns come first, which leaves no padding between them."""
    columns = sorted(routine.table, key=lambda column: -column.dtype.itemsize)
    spell = NUMBER_TYPES[routine.form].rounded
    fields = " ".join(f"{_type_name(column, routine)} {column.name};" for column in columns)
    rows = [
        "{" + ", ".join(map(spell, row)) + "}," for row in zip(*(each.cells for each in columns), strict=True)
    ]
    lines = rows if len(columns) >= _ROWS_ON_THEIR_OWN_LINES else textwrap.wrap(" ".join(rows), _LINE_WIDTH)
    return "\n".join(
        [
            f"typedef struct {{ {fields} }} {name}_row;",
            f"static const {name}_row {name}_table[{len(rows)}] = {{",
            *(f"    {line}" for line in lines),
            "};",
        ]
    )


def search_lines(method: str, routine: Routine, name: str, x: str) -> list[str]:
    count = routine.row_count
    return (
        _SEARCHES[method]
        .format(row=f"{name}_row", table=f"{name}_table", count=count, last=count - 1, x=x)
        .split("\n")
    )


def _type_name(column: Column, routine: Routine) -> str:
    return NUMBER_TYPES[routine.form].name if routine.form else f"{column.dtype.name}_t"
