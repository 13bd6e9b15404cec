"""`gpc show`."""

from __future__ import annotations

from collections.abc import Callable
from typing import Annotated, Any

import typer

import gpc
from gpc.cli.arguments import AsJson, ModelFile
from gpc.cli.loading import Only, Pick, load_chosen
from gpc.cli.output import write, write_json, write_line, write_lines
from gpc.cli.summary import (
    describe,
    formula_of,
    front_of,
    is_chosen,
    spelled,
    write_definitions,
    write_front,
    write_model,
)
from gpc.codegen.errors import InputError
from gpc.labels import Fitted

_SIMPLIFYING_SECONDS = 0.3
_ON_ONE_LINE = ("latex", "unicode")


def _flag(name: str, purpose: str) -> Any:
    return typer.Option(f"--{name}", help=purpose)


def show(
    model_file: ModelFile,
    front: Annotated[bool, _flag("front", "List the best formula of each size.")] = False,
    only: Only = None,
    pick: Pick = None,
    latex: Annotated[bool, _flag("latex", "Print LaTeX.")] = False,
    unicode: Annotated[bool, _flag("unicode", "Print with raised powers and root signs.")] = False,
    named: Annotated[bool, _flag("named", "Give shared and long parts a name and a line.")] = False,
    graph: Annotated[bool, _flag("graph", "Draw the operators and their operands.")] = False,
    ir: Annotated[bool, _flag("ir", "Print the instructions that the back ends run.")] = False,
    digits: Annotated[
        int | None, typer.Option(metavar="N", help="Round the constants, and say what that costs.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Print a model's formula and its errors."""
    flags = {"latex": latex, "unicode": unicode, "named": named, "graph": graph, "ir": ir}
    forms = {form: getattr(gpc.Model, f"to_{form}") for form, is_wanted in flags.items() if is_wanted}
    if len(forms) > 1 and not as_json:
        raise InputError(f"choose {' or '.join(f'--{form}' for form in forms)}, or add --json to get each")
    if front and (pick is not None or digits is not None):
        raise InputError("--pick and --digits are for one formula, not for --front")
    whole = load_chosen(model_file, only, pick)
    parts: list[Fitted] = [*whole] if isinstance(whole, gpc.JointModel) else [whole]
    models = [each if each.scores or ir or front else _shortest(each) for each in parts]
    pairs = [(model, model if digits is None else model.rounded(digits)) for model in models]
    if as_json:
        documents = [
            _document(shown, forms) | ({} if digits is None else _rounding(model, shown))
            for model, shown in pairs
        ]
        write_json(documents[0] if len(documents) == 1 else {"members": documents})
        return
    for model, shown in pairs:
        if len(models) > 1:
            write_line(f"{model.target}:")
        _write(shown, forms, front)
        if digits is not None:
            for each, rounded in _formula_pairs(model, shown):
                write_line(
                    f"{each.target}: " * (each is not model) + _cost_of_rounding(each, rounded, digits)
                )


def _shortest(model: Fitted) -> Fitted:
    """Only for one without scores: a fitted model was simplified before it was scored."""
    from gpc.shortest import shortest

    return shortest(model, _SIMPLIFYING_SECONDS) if isinstance(model, gpc.Model) else model


def _write(model: Fitted, forms: dict[str, Callable[[gpc.Model], str]], front: bool) -> None:
    form, spell = next(iter(forms.items()), (None, formula_of))
    if front and form in (None, *_ON_ONE_LINE):
        write_front(model, spell)
    elif front:
        _write_each(model, spell)
    elif form:
        _write_spelled(model, spell)
    else:
        write_model(model)
    if form == "unicode" or (front and not form):
        write_definitions(front_of(model) if front else [model])


def _write_spelled(model: Fitted, spell: Callable[[gpc.Model], str]) -> None:
    from gpc.joint import members_of

    for member in members_of(model):
        if member is not model:
            write_line(f"{member.target}:")
        write_lines(spell(member))


def _document(model: Fitted, forms: dict[str, Callable[[gpc.Model], str]]) -> dict[str, Any]:
    document = describe(model)
    for entry, member in zip([document, *document["front"]], [model, *front_of(model)], strict=True):
        entry.update({form: spelled(member, spell) for form, spell in forms.items()})
    return document


def _write_each(model: Fitted, spell: Callable[[gpc.Model], str]) -> None:
    for member in front_of(model):
        write(f"size {member.size}{' (chosen)' * is_chosen(member, model)}:")
        _write_spelled(member, spell)
        write()


def _formula_pairs(model: Fitted, shown: Fitted) -> list[tuple[gpc.Model, gpc.Model]]:
    from gpc.joint import members_of

    return list(zip(members_of(model), members_of(shown), strict=True))


def _rounding(model: Fitted, shown: Fitted) -> dict[str, Any]:
    from gpc.rounding import shift_between

    shifts = [(shift := shift_between(*pair)) and shift._asdict() for pair in _formula_pairs(model, shown)]
    return {"rounding": shifts if isinstance(model, gpc.Classifier) else shifts[0]}


def _cost_of_rounding(model: gpc.Model, shown: gpc.Model, digits: int) -> str:
    from gpc.rounding import shift_between

    start = f"Rounding to {digits} digit{'s' * (digits > 1)}"
    if (shift := shift_between(model, shown)) is None:
        return f"{start} has an unknown cost, since the model has no ranges."
    own = f" The model's own RMSE is {model.scores['rmse']:.3g}." if "rmse" in model.scores else ""
    return (
        f"{start} moves the result by {shift.root_mean_square:.3g} (root mean square) "
        f"and by up to {shift.worst:.3g}, sampled over the ranges.{own}"
    )
