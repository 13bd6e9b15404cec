"""Models as a notebook shows them. Every model imports this, so the rest is imported when it is used."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gpc.labels import Fitted
    from gpc.model import Model

# A notebook would otherwise typeset a name such as `$x$`. The second is for older versions of MathJax.
_NOT_TEX = "mathjax_ignore tex2jax_ignore"


def model_html(model: Model) -> str:
    """The model as mathematics."""
    from gpc.report.formulas import equation
    from gpc.report.markup import html

    return str(html(t'<div class="{_NOT_TEX}" style="font-size: 1.2em">{equation(model)}</div>'))


class Front[Member: Fitted](tuple[Member, ...]):
    """The best model of each size or cost. A notebook shows it as a table."""

    __slots__ = ()

    def _repr_html_(self) -> str | None:
        """None has the notebook show an empty front as the tuple that it is."""
        from gpc.labels import front_labels, written_score, written_size
        from gpc.report.formulas import formula
        from gpc.report.markup import html

        if not self:
            return None
        labels, rows = front_labels(self), []
        headings = [html(t"<th>{label}</th>") for label in ("", "size", *labels.values())]
        for place, member in enumerate(self):
            figures = [written_size(member), *(written_score(member.scores, name) for name in labels)]
            cells = [html(t"<td>{figure}</td>") for figure in figures]
            rows.append(
                html(t'<tr><th>{place}</th>{cells}<td style="text-align: left">{formula(member)}</td></tr>')
            )
        head = html(t'<thead><tr>{headings}<th style="text-align: left">formula</th></tr></thead>')
        return str(html(t'<table class="{_NOT_TEX}">{head}<tbody>{rows}</tbody></table>'))
