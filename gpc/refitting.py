"""Fitting a model's constants to new rows, with its structure kept."""

import math
from collections.abc import Collection, Mapping
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np

from gpc.codegen import limits
from gpc.codegen.builder import Builder
from gpc.codegen.errors import InputError
from gpc.codegen.floats import FLOAT64
from gpc.codegen.ir import Code, Flags, instructions, used_columns
from gpc.codegen.operators import CONSTANT, INPUT, OPCODES
from gpc.codegen.passes.inlining import reinline
from gpc.data.arrays import check_present, measurements
from gpc.model import Model
from gpc.runtime.calibration import calibrate, without_spare_ones
from gpc.runtime.choice import for_population, open_backend
from gpc.runtime.dataset import Dataset
from gpc.runtime.losses import loss_for
from gpc.runtime.poles import Boxes, box_of, is_proved_finite
from gpc.search.sampling import weighted_rows
from gpc.search.scores import Scorer
from gpc.search.settings import Settings

_TYPED = 1e-9  # how closely a number to hold must match


def refit(
    model: Model,
    X: Any,
    y: Any,
    sample_weight: Any,
    loss: str | None,
    huber_delta: float | None,
    hold: Collection[float] | float,
    unknowns: Mapping[str, float] | None,
) -> Model:
    """See `Model.refit`."""
    hold = list(hold) if isinstance(hold, Collection) and not isinstance(hold, str) else [hold]
    if not isinstance(unknowns, Mapping | None):
        raise InputError(f"unknowns must be a dict of names and their starting values, not {unknowns!r}")
    if unknowns and hold:
        raise InputError("give hold or unknowns, not both: beside unknowns, all numbers are held")
    model, free = _with_unknowns(model, unknowns) if unknowns else _not_held(model, hold)
    limits.FITTED_CONSTANTS.check(int(free.sum()))
    options = _loss_options(model, loss, huber_delta)
    data = weighted_rows(measurements(X, y, sample_weight, model.inputs, used_columns(model.program)))
    if faults := np.count_nonzero(~np.isfinite(model.predict(data.X))):
        raise InputError(f"the formula has no finite value on {faults} of the rows, so fitting cannot start")
    backend = open_backend(for_population("auto"))
    dataset = Dataset(
        data.X, data.y, data.weights, loss_for(options["loss"], data.y, options["huber_delta"]), FLOAT64
    )
    if not unknowns and len(data.y) >= free.sum() > 0:
        free = without_spare_ones(model.program, free, dataset, backend)
    if len(data.y) < free.sum():
        raise InputError(
            f"too few rows: {len(data.y)} cannot fix {free.sum()} constants; add rows, or hold some"
        )
    program = calibrate(model.program, free, dataset, backend) if free.any() else model.program
    if not np.isfinite(backend.losses(program, dataset)[0]):
        raise InputError(f"the loss {options['loss']!r} is not finite for this formula on these rows")
    if unknowns:
        options["unknowns"] = dict(zip(unknowns, program.code["constant"][free].tolist(), strict=True))
    box, scores = box_of(data.X), Scorer(dataset, data.weights, backend).scores(program)
    scores["proved_finite"] = is_proved_finite(program, box, backend)
    were_whole, are_whole = set(model.whole_inputs), set(data.whole_inputs)
    whole = tuple(
        name
        for name, own in zip(model.inputs, data.inputs, strict=True)
        if name in were_whole and own in are_whole
    )
    settings = _options_of_code(model, options["loss"]) | options
    return Model(
        program, model.inputs, data.target or model.target, _ranges(model, box), scores, settings, (), whole
    )


def _options_of_code(model: Model, loss: str) -> dict[str, Any]:
    """A tolerance belongs to its loss."""
    names = ["mcu", "dtype", "libm", "define", *["tolerance"] * (loss == model.settings.get("loss"))]
    return {name: model.settings[name] for name in names if model.settings.get(name) is not None}


def _ranges(model: Model, box: Boxes) -> tuple[tuple[float, float], ...]:
    """An input that the formula does not read keeps its old range."""
    new = [(low, high) for low, high in box[0].tolist()]
    used, triples = set(model.used_inputs), zip(model.inputs, model.ranges or new, new, strict=True)
    return tuple(fresh if name in used else old for name, old, fresh in triples)


def _loss_options(model: Model, loss: str | None, huber_delta: float | None) -> dict[str, Any]:
    loss = loss or model.settings.get("loss", Settings.loss)
    if huber_delta is None and loss == "huber":
        huber_delta = model.settings.get("huber_delta")
    Settings(loss=loss, huber_delta=huber_delta).check()
    return {"loss": loss, "huber_delta": huber_delta and float(huber_delta)}


def _not_held(model: Model, hold: Collection[float]) -> tuple[Model, Flags]:
    """A sign does not count, since a formula may show it as a subtraction."""
    inlined = reinline(model.program, model.macros)
    code = inlined.programs.code
    free = inlined.free & ~_are_thresholds(code)
    for number in hold:
        matches = (code["op"] == CONSTANT) & np.isclose(
            np.abs(code["constant"]), abs(_number(number, "a number to hold")), _TYPED, 0
        )
        if not matches.any():
            raise InputError(f"cannot hold {number!r}: the formula has no such constant")
        free &= ~matches
    return replace(model, program=inlined.programs), np.asarray(free)


def _are_thresholds(code: Code) -> Flags:
    """Numbers that are compared, and floors that repeat them. No slope leads a fit to a better one."""

    def are_operands_of(name: str) -> Flags:
        steps = code[code["op"] == OPCODES[name]]
        is_operand = np.isin(np.arange(len(code)), [steps["left"], steps["right"]])
        return np.asarray(is_operand & (code["op"] == CONSTANT))

    compared = are_operands_of("less")
    repeats = np.isin(code["constant"], code["constant"][compared])
    return np.asarray(compared | (are_operands_of("max") & repeats))


def _with_unknowns(model: Model, unknowns: Mapping[str, float]) -> tuple[Model, Flags]:
    """Each unknown becomes one constant at the start of the program, however often it is read."""
    check_present(unknowns, model.used_inputs, "the formula")
    inputs, builder, values = [name for name in model.inputs if name not in unknowns], Builder(), list[int]()
    if not inputs:
        raise InputError("every name in the formula is an unknown; at least one must be an input")
    constants = {
        name: builder.constant(_number(start, f"the start of {name!r}")) for name, start in unknowns.items()
    }
    columns = {name: column for column, name in enumerate(inputs)}
    for step in instructions(model.program):
        if step.op == INPUT:
            name = model.inputs[step.column]
            values.append(constants[name] if name in constants else builder.input(columns[name]))
        else:
            values.append(builder.copy(step, [values[operand] for operand in step.operands]))
    program = builder.finish(values[model.program.outputs[0]])
    return replace(
        model, program=program, inputs=tuple(inputs), ranges=None, front=(), whole_inputs=()
    ), np.arange(len(program.code)) < len(unknowns)


def _number(value: object, meaning: str) -> float:
    if not isinstance(value, Real) or not math.isfinite(value):
        raise InputError(f"{meaning} must be a finite number, not {value!r}")
    return float(value)
