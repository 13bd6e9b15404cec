"""The part of the page that belongs to one member of a classifier's front."""

import numpy as np

from gpc import decisions
from gpc.classifier import Classifier
from gpc.data.arrays import TrainingData
from gpc.labels import CLASS_LABELS, class_labels, decision_rule, written_score
from gpc.report.formulas import equation
from gpc.report.listings import listings
from gpc.report.markup import Markup, html, joined, note, section
from gpc.report.member import summary, tiles


def classifier_sections(model: Classifier, data: TrainingData | None, most_letters: int) -> Markup:
    formulas = html(t'<div class="formula" tabindex="0">{equation(model)}</div>')
    return joined(
        [
            section("Formula", formulas, note(decision_rule(model)), summary(model), _scores(model, data)),
            section("Confusion", _confusion(model, data)),
            section("Code", listings(model, most_letters)),
        ]
    )


def _scores(model: Classifier, data: TrainingData | None) -> Markup:
    groups = []
    if labels := class_labels(model):
        groups.append(
            tiles(f"On the {written_score(model.scores, 'rows')} training rows", labels, model.scores)
        )
    if data:
        scores = model.scored(data.X, data.y, data.weights).scores
        groups.append(tiles(f"On the {len(data.y):,} rows of the data", CLASS_LABELS, scores))
    return joined(groups) or note("Its error has not been measured.")


def _confusion(model: Classifier, data: TrainingData | None) -> Markup:
    if data is None:
        return note("The table of true against predicted classes needs rows: gpc report MODEL DATA.")
    predicted = decisions.winners(np.reshape(model.decision_function(data.X), (len(data.y), -1)))
    table = decisions.confusion(data.y.astype(int), predicted, len(model.classes), None)
    headings = [html(t"<th>{str(label)}</th>") for label in model.classes]
    rows = [
        html(t"<tr>{heading}{[html(t'<td>{count:,.0f}</td>') for count in counts]}</tr>")
        for heading, counts in zip(headings, table, strict=True)
    ]
    head = html(t"<thead><tr><th></th>{headings}</tr></thead>")
    shown = html(t'<div class="confusion"><table>{head}<tbody>{rows}</tbody></table></div>')
    return joined([shown, note("A row for each true class, and a column for each predicted one.")])
