"""The report: one HTML page that holds every member of the front and loads nothing."""

import base64
import hashlib
from collections.abc import Sequence
from importlib import resources

import numpy as np

from gpc.classifier import Classifier
from gpc.cli.summary import front_of, is_chosen
from gpc.data.arrays import TrainingData
from gpc.labels import Fitted, front_labels, is_priced, written_score, written_size
from gpc.report.classes import classifier_sections
from gpc.report.markup import Markup, html, joined, note, section
from gpc.report.member import figures, member_sections
from gpc.report.search_charts import front_chart, has_front, has_history, history_charts
from gpc.report.svg import draw

_MOST_MEMBERS = 40
# The longest file of code that is shown, for the chosen model and for each of the others.
_MOST_LETTERS_IF_CHOSEN, _MOST_LETTERS = 200_000, 20_000


def render_page(model: Fitted, data: TrainingData | None, file_names: Sequence[str]) -> str:
    """`file_names` are those of the model and of any data."""
    members, chosen = _shown_members(model)
    articles = [_article(member, place, place == chosen, data) for place, member in enumerate(members)]
    kind = "A classifier" if isinstance(model, Classifier) else "A formula"
    title = kind if model.target is None else f"{kind} for {model.target}"
    script = _asset("page.js")
    return html(t"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{_policy(script)}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<link rel="icon" href="data:,">
<style>{_asset("page.css")}</style>
</head>
<body>
<header><h1>{title}</h1><p>gpc report of {" on ".join(file_names)}</p></header>
<main>
{_picker(model, members, chosen)}
<div class="details">{articles}{_history(model)}</div>
</main>
<script>{script}</script>
</body>
</html>
""")


def _shown_members(model: Fitted) -> tuple[list[Fitted], int]:
    """A long front is thinned evenly. Also returns the place of the chosen model."""
    front = front_of(model)
    chosen = next(place for place, member in enumerate(front) if is_chosen(member, model))
    front[chosen] = model  # its own scores and settings may be newer than those of its copy
    spread = np.linspace(0, len(front) - 1, min(len(front), _MOST_MEMBERS), dtype=int)
    places = np.union1d(spread, [chosen]).tolist()
    return [front[place] for place in places], places.index(chosen)


def _article(member: Fitted, place: int, is_it: bool, data: TrainingData | None) -> Markup:
    most_letters = _MOST_LETTERS_IF_CHOSEN if is_it else _MOST_LETTERS
    if isinstance(member, Classifier):
        sections = classifier_sections(member, data, most_letters)
    else:
        sections = member_sections(member, data, most_letters)
    return html(t'<article data-member="{place}"{"" if is_it else " hidden"}>{sections}</article>')


def _picker(model: Fitted, members: Sequence[Fitted], chosen: int) -> Markup:
    if len(members) == 1:
        return Markup()
    parts = [note("Pick a model by a click or with the arrow keys. The star marks the one that gpc chose.")]
    if has_front(members):
        parts.append(draw(front_chart(members, model), [_caption(member, members) for member in members]))
    parts.append(_table(members, chosen))
    if len(members) < len(model.front):
        parts.append(note(f"These are {len(members)} of the {len(model.front):,} models on the front."))
    title = "Error against cost" if is_priced(members) else "Error against size"
    return html(t"<aside>{section(title, *parts)}</aside>")


def _caption(member: Fitted, members: Sequence[Fitted]) -> str:
    scores = (
        f"{label} {written_score(member.scores, name)}" for name, label in front_labels(members).items()
    )
    return ", ".join([f"size {written_size(member)}", *scores])


def _table(members: Sequence[Fitted], chosen: int) -> Markup:
    labels = front_labels(members)
    headings = [html(t"<th>{label}</th>") for label in ("", "size", *labels.values())]
    rows = []
    for place, member in enumerate(members):
        cells = ["★" * (place == chosen), written_size(member)]
        cells += [written_score(member.scores, name) for name in labels]
        rows.append(html(t'<tr data-pick="{place}">{[html(t"<td>{cell}</td>") for cell in cells]}</tr>'))
    return html(
        t'<div class="members"><table><thead><tr>{headings}</tr></thead><tbody>{rows}</tbody></table></div>'
    )


def _history(model: Fitted) -> Markup:
    if isinstance(model, Classifier):
        return Markup()
    if not has_history(model):
        return section("The search", note("The model holds no history of a search."))
    caveat = "The best formula so far, as the search scored it before the final refit."
    return section("The search", joined([figures(history_charts(model)), note(caveat)]))


def _asset(name: str) -> Markup:
    return Markup(resources.files(__package__).joinpath(name).read_text(encoding="utf-8"))


def _policy(script: str) -> str:
    """The browser is to load nothing, and to run no other script."""
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return f"default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-{digest}'"
