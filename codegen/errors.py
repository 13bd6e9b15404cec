"""The one exception that stands for a user's mistake."""

from collections.abc import Collection

_KEPT_START, _KEPT_END = 500, 200  # characters of a message that quotes a vast text


class InputError(ValueError):
    """Bad data, formula, file or setting. The message is one line that names the cause."""

    def __init__(self, message: str) -> None:
        is_long = len(message) > _KEPT_START + _KEPT_END
        super().__init__(f"{message[:_KEPT_START]} ... {message[-_KEPT_END:]}" if is_long else message)


def check_choice(what: str, value: object, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"unknown {what} {value!r}; choose from {', '.join(choices)}")
