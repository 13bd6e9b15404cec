"""The options that decide which code a model becomes, shared by export, verify and predict."""

from __future__ import annotations

from typing import Annotated

import typer

from gpc.cli.loading import AnyModel
from gpc.codegen.errors import InputError
from gpc.firmware.options import DTYPES
from gpc.runtime.chips.toolchain import CHIPS

CodeDtype = Annotated[
    str | None,
    typer.Option(metavar="|".join(DTYPES), help="The C's number format.  [default: the model's, or float32]"),
]
Tolerance = Annotated[
    float | None,
    typer.Option(
        metavar="LOSS",
        help="The loss that the code may reach on the data; for a classifier, the error of a score.  "
        "[default: the model's]",
    ),
]
Libm = Annotated[
    bool | None,
    typer.Option(
        "--libm/--no-libm", help="Whether floats may call libm.  [default: yes, unless fitted with --mcu]"
    ),
]
Ranges = Annotated[
    list[str] | None,
    typer.Option("--range", metavar="NAME=LOW:HIGH", help="An input's valid range; may be repeated."),
]
Whole = Annotated[
    list[str] | None,
    typer.Option(
        metavar="NAME",
        help="An input that is a whole number; may be repeated, or '' for none.  [default: as in training]",
    ),
]
CHIP_NAMES = "|".join(CHIPS)


def with_flags(
    model: AnyModel,
    tolerance: float | None,
    libm: bool | None,
    ranges: list[str] | None,
    whole: list[str] | None,
) -> AnyModel:
    return model.with_options(
        ranges=parsed_ranges(ranges),
        whole=[name for name in whole if name] if whole else None,
        tolerance=tolerance,
        libm=libm,
    )


def parsed_ranges(texts: list[str] | None) -> dict[str, tuple[float, float]]:
    return dict(map(_range, texts or ()))


def _range(text: str) -> tuple[str, tuple[float, float]]:
    name, _, ends = text.rpartition("=")
    try:
        low, high = map(float, ends.split(":"))
    except ValueError:
        raise InputError(f"write a range as NAME=LOW:HIGH, such as t=-40:125, not {text!r}") from None
    return name, (low, high)
