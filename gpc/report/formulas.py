"""A model's formula in HTML, in the best form that its size allows."""

from __future__ import annotations

from typing import TYPE_CHECKING

from gpc.codegen.emit.mathml import LARGEST_TYPESET_SIZE, format_mathml
from gpc.joint import members_of
from gpc.report.markup import Markup, html, joined

if TYPE_CHECKING:
    from gpc.labels import Fitted
    from gpc.model import Model

_LARGEST_WRITTEN_SIZE = 2000


def equation(model: Fitted) -> Markup:
    return joined((_typeset(member, member.target) for member in members_of(model)), Markup("<br>"))


def formula(model: Fitted) -> Markup:
    """Only those of a classifier with several say what they are for."""
    first, *others = members_of(model)
    return equation(model) if others else _typeset(first, None)


def _typeset(model: Model, target: str | None) -> Markup:
    if model.size <= LARGEST_TYPESET_SIZE:
        return Markup(format_mathml(model.program, model.inputs, target))
    return html(t"<code>{'' if target is None else f'{target} = '}{as_text(model)}</code>")


def as_text(model: Model) -> str:
    if model.size <= _LARGEST_WRITTEN_SIZE:
        return str(model)
    return f"a formula of over {_LARGEST_WRITTEN_SIZE:,} nodes, too long to print"
