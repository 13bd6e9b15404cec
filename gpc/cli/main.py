"""The `gpc` command. Each subcommand imports what is heavy only when it runs, so help appears at once."""

import io
import sys
from collections.abc import Sequence
from typing import Annotated

import typer

from gpc.cli import bench, export, fit, importing, predict, refit, report, reproduce, show, tinygp, verify
from gpc.cli.output import drop_unwritten, note, write
from gpc.codegen.errors import InputError

_USERS_MISTAKE = 2

app = typer.Typer(
    add_completion=False,
    rich_markup_mode=None,  # rich's help pages take longer to import than all the rest
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
for command in (
    fit.fit,
    show.show,
    predict.predict,
    export.export,
    verify.verify,
    refit.refit,
    report.report,
    bench.bench,
    reproduce.reproduce,
):
    app.command()(command)
app.command("import", cls=importing.ImportCommand)(importing.import_model)
app.command(context_settings={"ignore_unknown_options": True})(tinygp.tinygp)


@app.callback(invoke_without_command=True)
def _without_command(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Print the version and exit.")] = False,
) -> None:
    """Evolve formulas from data and turn them into C or Python."""
    if version:
        from importlib import metadata

        write(f"gpc {metadata.version('gpc')}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        write(context.get_help())


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status."""
    sys.stderr = sys.stderr or io.StringIO()  # if it is closed, `print` would put notes among the results
    if sys.stdout is None:
        note("gpc: cannot write standard output: it is closed")
        return _USERS_MISTAKE
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a column's name may lie outside the locale
    try:
        return app(arguments, prog_name="gpc", standalone_mode=False) or 0
    except (InputError, OSError) as error:  # typer writes its help itself
        note(f"gpc: {error}")
    except MemoryError as error:
        note(f"gpc: this needs more memory than there is. {error}")
    except typer.TyperException as error:
        note(f"gpc: {' '.join(error.format_message().split())}")
    drop_unwritten(sys.stdout)
    return _USERS_MISTAKE
