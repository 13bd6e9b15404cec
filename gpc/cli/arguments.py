"""Arguments and options that several commands share."""

import os
from pathlib import Path
from typing import Annotated

import typer

from gpc.codegen.errors import InputError
from gpc.files import check_writable
from gpc.runtime.choice import BACKENDS


def file_to_write(text: str) -> Path:
    """`Path` alone would drop the slash of `results/` and make a file of that name."""
    if text.endswith(("/", os.sep)):
        raise typer.BadParameter(f"{text} names a folder; add a file's name")
    return Path(text)


ModelFile = Annotated[Path, typer.Argument(metavar="MODEL", help="A model file from `gpc fit`.")]
DataFile = Annotated[Path, typer.Argument(metavar="DATA", help="A CSV or TSV file with a header.")]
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


def check_output(output: Path, source: Path | None) -> None:
    check_writable(output)
    if source is not None and output.exists() and source.exists() and output.samefile(source):
        raise InputError(f"cannot write {output}: it is the file being read; choose another name")
