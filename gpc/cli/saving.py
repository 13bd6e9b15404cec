"""Where a command puts the model that it makes. Without a name, it never replaces a file."""

from pathlib import Path
from typing import TYPE_CHECKING

from gpc.cli.arguments import check_output
from gpc.files import fresh_path

if TYPE_CHECKING:
    from gpc.cli.loading import AnyModel

_DEFAULT_OUTPUT = Path("model.json")


def check_destination(output: Path | None, data_file: Path) -> None:
    if output is not None:
        check_output(output, data_file)
        return
    with fresh_path(_DEFAULT_OUTPUT) as trial:
        trial.unlink()


def save(model: AnyModel, output: Path | None) -> Path:
    if output is not None:
        model.save(output)
        return output
    with fresh_path(_DEFAULT_OUTPUT) as path:
        model.save(path)
    return path
