"""Users' column names in formulas and in source code, where they must stay text."""

import keyword
import re
import unicodedata
from collections.abc import Callable, Sequence

from gpc.codegen.errors import InputError

PLAIN_NAME = r"[^\W\d]\w*"
QUOTED_NAME = r"`(?:[^`]|``)*`"
NAMED_NUMBERS = {"pi": 3.141592653589793, "inf": float("inf"), "nan": float("nan")}


def check_names(names: Sequence[str]) -> tuple[str, ...]:
    if isinstance(names, str) or not all(isinstance(name, str) for name in names):
        raise InputError("input names must be a list of strings")
    seen: set[str] = set()
    for name in names:
        if name in seen:
            raise InputError(f"two inputs are named {name!r}")
        seen.add(name)
    return tuple(str(name) for name in names)


def quote(name: str) -> str:
    """A name as a formula spells it: between backticks unless it could only be read as a name."""
    has_a_meaning = keyword.iskeyword(name) or name in NAMED_NUMBERS
    if re.fullmatch(PLAIN_NAME, name) and name.isidentifier() and not has_a_meaning:
        return name
    return "`" + name.replace("`", "``") + "`"


def is_formula(text: object) -> bool:
    """As opposed to a name."""
    return isinstance(text, str) and not text.strip().isidentifier()


def unquote(token: str) -> str:
    return token[1:-1].replace("``", "`") if token.startswith("`") else token


def check_function_name(name: str, language: str, is_reserved: Callable[[str], bool]) -> None:
    if not isinstance(name, str) or not re.fullmatch("[A-Za-z][A-Za-z0-9_]*", name):
        raise InputError(
            f"{name!r} cannot name a {language} function; use a letter, then letters, digits or _"
        )
    if is_reserved(name):
        raise InputError(f"{name!r} already has a meaning in {language}; choose another function name")


def identifiers(
    names: Sequence[str], is_reserved: Callable[[str], bool], set_case: Callable[[str], str] = str
) -> list[str]:
    """Distinct ASCII identifiers that resemble the names. None starts with an underscore."""
    stems = {name: set_case(_stem(name)) for name in names}
    chosen: dict[str, str] = {}
    taken: set[str] = set()
    copies: dict[str, int] = {}
    # A name that needs no change keeps its spelling, even after another that would collapse onto it.
    for name in sorted(names, key=lambda name: stems[name] != set_case(name) or is_reserved(stems[name])):
        stem = set_case(f"in_{stems[name]}") if is_reserved(stems[name]) else stems[name]
        candidate = stem
        while candidate in taken or is_reserved(candidate):
            copies[stem] = copies.get(stem, 1) + 1
            candidate = f"{stem}_{copies[stem]}"
        taken.add(candidate)
        chosen[name] = candidate
    return [chosen[name] for name in names]


def _stem(name: str) -> str:
    letters = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    stem = "_".join(re.findall("[A-Za-z0-9]+", letters))
    return stem if stem[:1].isalpha() else f"x{stem}"


def printable(text: str) -> str:
    """The text on one line, with control characters spelled as escapes."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)
