"""HTML from template strings, in which every value is text unless it is already `Markup`."""

from collections.abc import Iterable
from html import escape
from string.templatelib import Template

from gpc.codegen.names import printable


class Markup(str):
    """HTML that is safe as it is."""


def html(template: Template) -> Markup:
    """A value that is a list is written item by item.

    >>> name = "<b>"
    >>> html(t"<p>{name} {[html(t'<i>{0.25:.1f}</i>'), '&']}</p>")
    '<p>&lt;b&gt; <i>0.2</i>&amp;</p>'
    """
    return Markup(
        "".join(
            part if isinstance(part, str) else _written(part.value, part.format_spec) for part in template
        )
    )


def lines(text: str) -> Markup:
    """Text that keeps its line breaks."""
    return joined(text.split("\n"), Markup("\n"))


def joined(parts: Iterable[object], separator: str = "") -> Markup:
    return Markup(_written(separator).join(map(_written, parts)))


def section(title: str, *parts: Markup) -> Markup:
    return html(t"<section><h2>{title}</h2>{joined(parts)}</section>")


def note(text: str) -> Markup:
    return html(t'<p class="note">{text}</p>')


def doubt(text: str) -> Markup:
    return html(t'<p class="doubt">{text}</p>')


def _written(value: object, specification: str = "") -> str:
    if isinstance(value, Markup):
        return value
    if isinstance(value, list):
        return joined(value)
    return escape(printable(format(value, specification)))
