"""`gpc export`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from gpc.cli.arguments import ModelFile, check_output
from gpc.cli.code_options import CodeDtype, Libm, Ranges, Tolerance, Whole, with_flags
from gpc.cli.loading import Only, Pick, load_chosen
from gpc.cli.output import note, write_line
from gpc.codegen.errors import InputError, check_choice
from gpc.files import explaining_failure, write_together


def export(
    model_file: ModelFile,
    language: Annotated[str, typer.Option("--to", metavar="c|python|numpy", help="The language.")],
    name: Annotated[str, typer.Option(metavar="NAME", help="The name of the function and its files.")] = "f",
    folder: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="Where to write.")] = Path(),
    only: Only = None,
    pick: Pick = None,
    dtype: CodeDtype = None,
    tolerance: Tolerance = None,
    libm: Libm = None,
    ranges: Ranges = None,
    whole: Whole = None,
    single_header: Annotated[
        bool, typer.Option("--single-header", help="Put all of the C in NAME.h.")
    ] = False,
    arduino: Annotated[bool, typer.Option("--arduino", help="Write an Arduino library folder.")] = False,
    self_test: Annotated[
        bool, typer.Option("--self-test", help="Add NAME_self_test(), with test vectors.")
    ] = False,
) -> None:
    """Write a model as standalone C, or as Python for single numbers or for NumPy arrays."""
    check_choice("language", language, ("c", "python", "numpy"))
    if single_header and arduino:
        raise InputError("choose --single-header or --arduino")
    if language != "c" and dtype not in (None, "float64"):
        raise InputError(f"Python computes in float64; --dtype {dtype} applies only to C")
    if language != "c" and (
        single_header or arduino or self_test or whole or (tolerance, libm) != (None, None)
    ):
        raise InputError("of the options, only --name, --only, --pick, --range and --output apply to Python")
    model = with_flags(load_chosen(model_file, only, pick), tolerance, libm, ranges, whole)
    if language != "c":
        _write({f"{name}.py": model.to_python(name, arrays=language == "numpy")}, folder, model_file)
        return
    from gpc.firmware.exporting import c_files, doubts_of

    layout = "header" if single_header else "arduino" if arduino else "files"
    _write(c_files(code := model.code(dtype), name, layout, self_test).files, folder, model_file)
    for doubt in doubts_of(code):
        note(doubt)


def _write(files: dict[str, str], folder: Path, model_file: Path) -> None:
    paths = {folder / name: text for name, text in files.items()}
    for path in paths:
        with explaining_failure("create the folder", path.parent):
            path.parent.mkdir(parents=True, exist_ok=True)
        check_output(path, model_file)
    write_together(paths)
    for path in paths:
        write_line(str(path))
