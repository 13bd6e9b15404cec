"""The one exception that stands for a user's mistake."""

from collections.abc import Collection


class InputError(ValueError):
    """Bad data, formula, file or setting. The message is one line that names the cause."""


def check_choice(what: str, value: object, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"unknown {what} {value!r}; choose from {', '.join(choices)}")
