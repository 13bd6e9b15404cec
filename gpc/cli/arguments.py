"""Arguments and options that several commands share."""

import os
from pathlib import Path
from typing import Annotated

import typer

from gpc.cli.output import note
from gpc.codegen.errors import InputError
from gpc.data.reading import Reading
from gpc.files import check_writable
from gpc.runtime.choice import BACKENDS

_SEPARATOR_NAMES = {"tab": "\t", r"\t": "\t", "space": " "}


def file_to_write(text: str) -> Path:
    """`Path` alone would drop the slash of `results/` and make a file of that name."""
    if text.endswith(("/", os.sep)):
        raise typer.BadParameter(f"{text} names a folder; add a file's name")
    return Path(text)


def _separator(text: str) -> str:
    separator = _SEPARATOR_NAMES.get(text, text)
    if len(separator) != 1 or not separator.isascii() or separator.isalnum() or separator in '".+-\r\n':
        raise typer.BadParameter(
            f"{text!r} cannot separate numbers; give a sign such as ';', or tab or space"
        )
    return separator


def _decimal_mark(text: str) -> str:
    if text not in (".", ","):
        raise typer.BadParameter(f"give . or , and not {text!r}")
    return text


ModelFile = Annotated[Path, typer.Argument(metavar="MODEL", help="A model file from `gpc fit`.")]
DataFile = Annotated[Path, typer.Argument(metavar="DATA", help="A CSV, TSV, xlsx or Parquet file.")]
Target = Annotated[
    str | None, typer.Option(metavar="COLUMN", help="The column to predict.  [default: the last]")
]
Dtype = Annotated[str, typer.Option(metavar="float32|float64", help="The number format.")]
Backend = Annotated[str, typer.Option(metavar="|".join(BACKENDS), help="What runs the formulas.")]
ModelOutput = Annotated[
    Path | None,
    typer.Option("--output", "-o", metavar="FILE", parser=file_to_write, help="Where to save the model."),
]
Jobs = Annotated[
    int | None, typer.Option(metavar="N", help="How many threads to use.  [default: every core]")
]
Weights = Annotated[
    str | None, typer.Option(metavar="COLUMN", help="The column that says how much each row counts.")
]
HuberDelta = Annotated[
    float | None,
    typer.Option(
        metavar="ERROR", help="Where huber turns linear.  [default: a tenth of the target's spread]"
    ),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
Inputs = Annotated[
    list[str] | None,
    typer.Option(
        "--input", metavar="COLUMN", help="An input; may be repeated.  [default: all but the target]"
    ),
]
Excluded = Annotated[
    list[str] | None,
    typer.Option("--exclude", metavar="COLUMN", help="A column to leave out; may be repeated."),
]

# Every command that reads a table has these five, named as the fields of `Reading`.
Separator = Annotated[
    str | None,
    typer.Option(metavar="SIGN|tab|space", parser=_separator, help="What stands between the file's cells."),
]
DecimalMark = Annotated[
    str | None,
    typer.Option(
        metavar=".|,", parser=_decimal_mark, help="The decimal mark; the other separates thousands."
    ),
]
HeaderRow = Annotated[
    int | None, typer.Option(metavar="ROW", min=0, help="The row that names the columns, or 0 for none.")
]
SheetName = Annotated[str | None, typer.Option(metavar="NAME", help="The sheet of a workbook.")]
SkipMissing = Annotated[bool, typer.Option("--skip-missing", help="Pass over rows with a missing value.")]
_READING_FLAGS = ("separator", "decimal", "header", "sheet", "skip_missing")


def reading_from(context: typer.Context) -> Reading:
    return Reading(**{name: context.params[name] for name in _READING_FLAGS}, note=note)


def refuse_data_flags(context: typer.Context) -> None:
    """For a command that was given no data file."""
    for flag in context.command.params:
        is_about_data = flag.name in (*_READING_FLAGS, "target", "weights", "inputs", "excluded")
        value = context.params[str(flag.name)] if is_about_data else None
        if value is not False and value not in (None, (), []):
            raise InputError(f"{flag.opts[0]} applies only to a data file, and none was given")


def check_output(output: Path, source: Path | None) -> None:
    check_writable(output)
    if source is not None and output.exists() and source.exists() and output.samefile(source):
        raise InputError(f"cannot write {output}: it is the file being read; choose another name")
