"""Named parameters with limits, which come as Python values or as text from the command line."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from numbers import Real
from typing import Any, ClassVar, Self

from gpc.codegen.errors import InputError, check_choice

_TRUTHS = {"true": True, "false": False}


def number(default: float, least: float = -math.inf, most: float = math.inf, classic: bool = False) -> Any:
    """Whole if the default is an `int`. `classic` marks what only the published loop has."""
    return field(default=default, metadata={"limits": (least, most), "classic": classic})


def rate(default: float, classic: bool = False) -> Any:
    return number(float(default), 0, 1, classic)


def one_of(default: str, *others: str, classic: bool = False) -> Any:
    return field(default=default, metadata={"choices": (default, *others), "classic": classic})


@dataclass(frozen=True)
class Parameters:
    """The defaults are those of the published algorithm."""

    operators: ClassVar[tuple[str, ...]] = ("add", "sub", "mul", "div")

    @classmethod
    def resolve(cls, given: Mapping[str, object], classic: bool = True, max_size: int = 0) -> Self:
        known = {each.name: each for each in fields(cls)}
        values = {} if classic else cls.in_shared_search(max_size)
        for name, value in given.items():
            check_choice("parameter", name, known)
            if known[name].metadata.get("classic") and not classic:
                raise InputError(f"the parameter {name!r} belongs to the published loop, and needs classic")
            values[name] = _checked(name, value, known[name].default, known[name].metadata)
        parameters = replace(cls(), **values)
        parameters.check()
        return parameters

    @classmethod
    def in_shared_search(cls, max_size: int) -> dict[str, Any]:
        """The defaults that differ there."""
        return {}

    def check(self) -> None:
        """Refuse combinations that cannot run."""


def require(holds: bool, fault: str) -> None:
    if not holds:
        raise InputError(fault)


def _checked(name: str, value: object, default: object, rules: Mapping[str, Any]) -> object:
    if isinstance(default, bool):
        check_choice(f"value of {name}", str(value).lower(), _TRUTHS)
        return _TRUTHS[str(value).lower()]
    if "choices" in rules:
        check_choice(name, value, rules["choices"])
    if isinstance(default, str):
        return str(value)
    (least, most), is_whole, amount = rules["limits"], isinstance(default, int), _as_number(value)
    if not (math.isfinite(amount) and least <= amount <= most and (amount.is_integer() or not is_whole)):
        limits = (
            f" from {least:,} to {most:,}"
            if most < math.inf
            else f" of at least {least}" * (least > -math.inf)
        )
        raise InputError(f"{name} must be a {'whole ' * is_whole}number{limits}, not {value!r}")
    return int(amount) if is_whole else amount


def _as_number(value: object) -> float:
    try:
        return float(value) if isinstance(value, str | Real) and not isinstance(value, bool) else math.nan
    except ValueError, OverflowError:
        return math.nan
