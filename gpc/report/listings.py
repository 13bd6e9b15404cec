"""A model's exported code on the page."""

from gpc.codegen.errors import InputError
from gpc.firmware.exporting import c_files, codes_of, doubts_of
from gpc.firmware.options import Options, own_tolerance
from gpc.labels import Fitted, is_priced
from gpc.report.markup import Markup, doubt, html, joined, lines, note

_MOST_INSTRUCTIONS = 2000  # proving and checking more would hold up the page
_TOO_LONG = "It is too long for this page; gpc export writes it."


def listings(model: Fitted, most_letters: int) -> Markup:
    if len(model.program.code) > _MOST_INSTRUCTIONS:
        return note(_TOO_LONG)
    return joined(
        [_c_as_priced(model, most_letters), _listing("f.py", "Python", model.to_python(), most_letters)]
    )


def _c_as_priced(model: Fitted, most_letters: int) -> Markup:
    tolerance = Options.of(model.settings).tolerance if is_priced([model]) else None
    if (looser := own_tolerance(model.scores, tolerance)) is None:
        return _c(model, most_letters)
    warning = doubt(f"This formula misses the tolerance of {tolerance:g}. Its C is made for {looser:.3g}.")
    return joined([warning, _c(model.with_options(tolerance=looser), most_letters)])


def _c(model: Fitted, most_letters: int) -> Markup:
    try:
        files = c_files(code := model.code(), "f").files
    except InputError as error:
        return note(f"There is no C: {error}.")
    kind = f"C, {codes_of(code)[0].options.dtype}"
    shown = [_listing(name, kind, text, most_letters) for name, text in sorted(files.items())]
    return joined([*map(doubt, doubts_of(code)), *shown])


def _listing(name: str, kind: str, text: str, most_letters: int) -> Markup:
    heading = html(t"<b>{name}</b> <span>{kind}</span>")
    if len(text) > most_letters:
        return html(t'<div class="listing"><header>{heading}</header>{note(_TOO_LONG)}</div>')
    return html(
        t'<div class="listing"><header>{heading}'
        t'<button type="button" aria-live="polite">Copy</button></header>'
        t'<pre tabindex="0" data-file="{name}">{lines(text)}</pre></div>'
    )
