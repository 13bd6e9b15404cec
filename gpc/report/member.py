"""The part of the page that belongs to one member of the front."""

from collections.abc import Mapping, Sequence

from gpc.codegen.errors import InputError
from gpc.data.arrays import TrainingData
from gpc.firmware.options import Options
from gpc.labels import CODE_LABELS, ERROR_LABELS, Fitted, error_labels, is_priced, written_score, written_size
from gpc.model import Model
from gpc.report.chart import Chart
from gpc.report.comparison import MOST_DRAWN_ROWS, WORST_ROWS, Comparison
from gpc.report.effects import effect_charts
from gpc.report.formulas import equation
from gpc.report.listings import listings
from gpc.report.markup import Markup, doubt, html, joined, note, section
from gpc.report.svg import draw


def member_sections(model: Model, data: TrainingData | None, most_letters: int) -> Markup:
    comparison = None if data is None else Comparison(model, data)
    formula = html(t'<div class="formula" tabindex="0">{equation(model)}</div>')
    return joined(
        [
            section("Formula", formula, summary(model), _scores(model, comparison)),
            section("Fit", _fit(comparison)),
            section("Each input's effect", _effects(model, comparison)),
            section("Code", listings(model, most_letters)),
        ]
    )


def figures(charts: Sequence[Chart], is_titled: bool = True) -> Markup:
    captions = [html(t"<figcaption>{chart.title}</figcaption>") if is_titled else "" for chart in charts]
    drawn = [
        html(t"<figure>{caption}{draw(chart)}</figure>")
        for caption, chart in zip(captions, charts, strict=True)
    ]
    return html(t'<div class="figures">{drawn}</div>')


def summary(model: Fitted) -> Markup:
    inputs = f"{len(model.used_inputs):,} of {len(model.inputs):,} input{'s' * (len(model.inputs) != 1)}"
    size = note(f"Size {written_size(model)}, with {inputs}.")
    if model.scores.get("proved_finite") == 0:
        return joined([size, doubt("The formula may have a pole within the ranges of its inputs.")])
    return size


def _scores(model: Model, comparison: Comparison | None) -> Markup:
    groups = []
    if labels := error_labels(model):
        count = written_score(model.scores, "rows")
        groups.append(tiles(f"On the {count} training rows", labels, model.scores))
    if comparison and (scores := comparison.scores()) and not _are_alike(scores, model.scores):
        which = " where it is finite" if comparison.fault_count else ""
        groups.append(tiles(f"On the {scores['rows']:,} rows of the data{which}", ERROR_LABELS, scores))
    if is_priced([model]):
        options = Options.of(model.settings)
        title = f"As {options.dtype} C on a {options.priced_chip}, with estimated costs"
        groups.append(tiles(title, CODE_LABELS, model.scores))
    return joined(groups) or note("Its error has not been measured.")


def _are_alike(scores: Mapping[str, float], others: Mapping[str, float]) -> bool:
    return all(written_score(scores, name) == written_score(others, name) for name in (*ERROR_LABELS, "rows"))


def tiles(title: str, labels: Mapping[str, str], scores: Mapping[str, float]) -> Markup:
    cells = [
        html(t"<div><dt>{label}</dt><dd>{written_score(scores, name)}</dd></div>")
        for name, label in labels.items()
    ]
    return html(t'<h3>{title}</h3><dl class="scores">{cells}</dl>')


def _fit(comparison: Comparison | None) -> Markup:
    if comparison is None:
        return note("Predicted against measured and the residuals need rows: gpc report MODEL DATA.")
    parts, count = [figures([comparison.fit_chart(), comparison.residual_chart()])], len(comparison.data.y)
    if count > MOST_DRAWN_ROWS:
        sample = f"a random {MOST_DRAWN_ROWS - WORST_ROWS:,}"
        parts.append(note(f"Of the {count:,} rows, the plots show the {WORST_ROWS} worst and {sample}."))
    if is_priced([comparison.model]):
        parts.append(note("The plots show the formula in float64, without the error that the C adds."))
    if faults := comparison.fault_count:
        parts.append(doubt(f"The formula is not finite on {faults:,} of the rows, which are not drawn."))
    return joined(parts)


def _effects(model: Model, comparison: Comparison | None) -> Markup:
    try:
        charts = effect_charts(model, comparison)
    except InputError as error:
        return note(f"{str(error).capitalize()}.")
    count = len(model.used_inputs)
    held = "their medians" if comparison else "the middle of their ranges"
    sentences = {
        "The line is the prediction.": count == 1,
        f"Each line is the prediction with the other inputs at {held}, the strongest first.": count > 1,
        "The dots are rows, each as far from the line as it is from its own prediction.": comparison,
        f"{count - len(charts):,} weaker inputs are left out.": count > len(charts),
    }
    return joined([figures(charts, is_titled=False), note(" ".join(filter(sentences.get, sentences)))])
