"""Changing the ranges and options from which a model's code is made."""

import math
from collections.abc import Collection, Mapping
from dataclasses import replace
from numbers import Real
from typing import Any

from gpc.codegen.errors import InputError
from gpc.data.arrays import check_present
from gpc.firmware.options import Options, check_loss_of_code, dtype_name
from gpc.model import Model

Range = tuple[float, float]
# They describe one piece of code, which any change of options replaces.
SCORES_OF_CODE = (
    "flash",
    "instructions",
    "delivered_loss",
    "delivered_max_error",
    "code_checksum",
    "meets_tolerance",
)


def configured(
    model: Model, ranges: Mapping[str, Range] | None, whole: Collection[str] | None, **options: Any
) -> Model:
    """See `Model.with_options`."""
    given = {name: value for name, value in options.items() if value is not None}
    if "tolerance" in given:
        check_loss_of_code(model.settings.get("loss"))
    settings = {
        **model.settings,
        **given,
        **({"dtype": dtype_name(given["dtype"])} if "dtype" in given else {}),
    }
    changed = replace(
        model, ranges=_ranges(model, ranges) if ranges else model.ranges, settings=settings, whole_inputs=()
    )
    changed = replace(changed, whole_inputs=_whole_inputs(model, changed, whole))
    changed = replace(changed, settings=settings | _departures(model, changed))
    if (changed.ranges, changed.whole_inputs, Options.of(settings)) == (
        model.ranges,
        model.whole_inputs,
        Options.of(model.settings),
    ):
        return changed
    stale = (*SCORES_OF_CODE, *["proved_finite"] * (changed.ranges != model.ranges))
    return replace(
        changed,
        scores={name: score for name, score in model.scores.items() if name not in stale},
        front=tuple(configured(member, ranges, whole, **options) for member in model.front),
    )


def _departures(old: Model, new: Model) -> dict[str, bool]:
    """From the training rows, on which the scores were measured."""
    pairs = list(zip(old.ranges or (), new.ranges or (), strict=False))
    departures = {
        "is_widened": any(low < was[0] or high > was[1] for was, (low, high) in pairs),
        "leaves_out_rows": any(low > was[0] or high < was[1] for was, (low, high) in pairs)
        or not set(new.whole_inputs) <= set(old.whole_inputs),
    }
    return {name: True for name, holds in departures.items() if holds and old.scores}


def _ranges(model: Model, given: Mapping[str, Range]) -> tuple[Range, ...]:
    if not isinstance(given, Mapping):
        raise InputError(f"ranges must be a dict such as {{'t': (-40, 125)}}, not {given!r}")
    check_present(given, model.inputs, "the model")
    ranges = dict(zip(model.inputs, model.ranges or (), strict=False)) | {
        name: _range(name, ends) for name, ends in given.items()
    }
    if missing := [name for name in model.used_inputs if name not in ranges]:
        raise InputError(f"the model has no ranges, so {missing[0]!r} needs one too")
    return tuple(ranges.get(name, (0.0, 0.0)) for name in model.inputs)


def _range(name: str, ends: Any) -> Range:
    is_pair = isinstance(ends, Collection) and len(ends) == 2
    if not (is_pair and all(isinstance(end, Real) and math.isfinite(end) for end in ends)):
        raise InputError(f"the range of {name!r} must be two finite numbers, not {ends!r}")
    low, high = ends
    return float(low), float(high)


def _whole_inputs(old: Model, new: Model, given: Collection[str] | None) -> tuple[str, ...]:
    """An input stays whole as long as the ends of its range do."""
    if given is not None:
        names = [given] if isinstance(given, str) else list(given)
        check_present(names, old.inputs, "the model")
        return tuple(names)
    ranges = dict(zip(new.inputs, new.ranges or (), strict=False))
    return tuple(name for name in old.whole_inputs if all(end.is_integer() for end in ranges.get(name, ())))
