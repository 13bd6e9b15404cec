"""The `--plot` option."""

from __future__ import annotations

import io
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gpc.cli.arguments import check_output, file_to_write
from gpc.codegen.errors import InputError, check_choice
from gpc.files import write_atomically

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PlotFile = Annotated[
    Path | None, typer.Option(metavar="FILE", parser=file_to_write, help="Draw a .png, .svg or .pdf.")
]

_FORMATS = ("png", "svg", "pdf")


def check_plot(path: Path, source: Path | None = None) -> None:
    if find_spec("matplotlib") is None:
        raise InputError("--plot needs matplotlib; install it with: pip install matplotlib")
    check_choice("extension for a plot", _format(path), _FORMATS)
    check_output(path, source)


def save_plot(figure: Figure, path: Path) -> None:
    image = io.BytesIO()
    figure.savefig(image, format=_format(path), dpi=110)
    write_atomically(path, image.getvalue())


def _format(path: Path) -> str:
    return path.suffix.lower().removeprefix(".")
