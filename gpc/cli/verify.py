"""`gpc verify`."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import gpc
from gpc.cli.arguments import (
    AsJson,
    DecimalMark,
    HeaderRow,
    ModelFile,
    Separator,
    SheetName,
    SkipMissing,
    Weights,
    refuse_data_flags,
)
from gpc.cli.code_options import (
    CHIP_NAMES,
    CodeDtype,
    Libm,
    Ranges,
    Tolerance,
    Whole,
    with_flags,
)
from gpc.cli.loading import Only, Pick, chosen, read_for, single
from gpc.cli.output import write, write_json, write_line, write_table
from gpc.cli.verify_classes import class_document, class_report

if TYPE_CHECKING:
    from gpc.data.arrays import TrainingData
    from gpc.firmware.code import Code
    from gpc.firmware.group_code import GroupCode
    from gpc.firmware.verification import Trial, Verification

_FAILED = 1


def verify(
    context: typer.Context,
    model_file: ModelFile,
    data_file: Annotated[
        Path | None,
        typer.Argument(metavar="[DATA]", help="Measurements to run the C on.", show_default=False),
    ] = None,
    mcu: Annotated[
        str | None,
        typer.Option(metavar=CHIP_NAMES, help="The chip to emulate.  [default: run on this machine]"),
    ] = None,
    only: Only = None,
    pick: Pick = None,
    dtype: CodeDtype = None,
    tolerance: Tolerance = None,
    libm: Libm = None,
    ranges: Ranges = None,
    whole: Whole = None,
    target: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="The measured column.  [default: the model's target]")
    ] = None,
    weights: Weights = None,
    separator: Separator = None,
    decimal: DecimalMark = None,
    header: HeaderRow = None,
    sheet: SheetName = None,
    skip_missing: SkipMissing = False,
    as_json: AsJson = False,
) -> None:
    """Compile the C that export writes, run it, and report its error and its cost.

    The status is 1 if it misses the tolerance, or is not finite somewhere in the valid ranges.
    """
    model = with_flags(chosen(loaded := gpc.load(model_file), only, pick), tolerance, libm, ranges, whole)
    if not data_file:
        refuse_data_flags(context)

    def data_for(column: str | None) -> TrainingData | None:
        return read_for(loaded, model.used_inputs, column, context) if data_file else None

    if isinstance(model, gpc.JointModel) and target is None:
        passed = _verify_targets(model.code(dtype), mcu, [*map(data_for, model.targets)], as_json)
    else:
        one = single(model)
        data, code = data_for(target or one.target), one.code(dtype)
        passed = _verify_one(code, mcu, data, as_json)
    if not passed:
        raise typer.Exit(_FAILED)


def _verify_one(code: Code | GroupCode, mcu: str | None, data: TrainingData | None, as_json: bool) -> bool:
    from gpc.firmware import verification
    from gpc.firmware.class_verification import verify_classes
    from gpc.firmware.group_code import GroupCode

    if isinstance(code, GroupCode):
        of_classes = verify_classes(code, mcu, data)
        if as_json:
            write_json(class_document(of_classes))
        else:
            for line in class_report(of_classes):
                write_line(line)
        return of_classes.passed
    result = verification.verify(code, mcu, data)
    if as_json:
        write_json(_document(result))
    else:
        _write_report(result)
    return result.passed


def _verify_targets(code: GroupCode, mcu: str | None, data: list[TrainingData | None], as_json: bool) -> bool:
    from gpc.firmware.joint_verification import verify_targets

    results = {each.trial.code.model.target: each for each in verify_targets(code, mcu, data)}
    passed = all(each.passed for each in results.values())
    if as_json:
        members = [{"target": target, **_document(each)} for target, each in results.items()]
        write_json({"passed": passed, "members": members})
        return passed
    for target, each in results.items():
        write_line(f"{target}:")
        _write_report(each)
        write()
    costs = " Each table has the costs of the whole function." * bool(mcu)
    write_line(f"{'Every target passed' if passed else 'A target FAILED'}.{costs}")
    return passed


def _write_report(verification: Verification) -> None:
    trials = {"gpc": verification.trial, **verification.baselines}
    headings = ["against formula", "against data", "flash", "stack", "instructions", "at most"]
    count = len(headings) if verification.mcu else headings.index("flash")
    rows = [[*_figures(trial)[:count], _method(name, trial)] for name, trial in trials.items()]
    write_table([*headings[:count], "code"], rows, last_is_text=True)
    write()
    for line in _explanations(verification):
        write_line(line)
    options = verification.trial.code.options
    goal = (
        f"the tolerance is {options.tolerance:g} ({options.measure})"
        if options.tolerance
        else "no tolerance was given"
    )
    write_line(
        " ".join(["Passed;" if verification.passed else "FAILED;", f"{goal}.", *verification.failures])
    )


def _figures(trial: Trial | None) -> list[str]:
    from gpc.firmware.evidence import amount, rounded_up

    if trial is None:
        return ["-"] * 6
    error, size = trial.data_error, trial.footprint
    against_data = ("<= " * error.is_bound + rounded_up(error.worst)) if error else "-"
    costs = [size.flash, size.stack, size.mean_instructions, size.most_instructions] if size else []
    return [amount(trial.deviation.worst, trial.code), against_data, *(f"{cost:,.0f}" for cost in costs)]


def _method(name: str, trial: Trial | None) -> str:
    if trial is None:
        return f"{name}: none that is close enough was found"
    return f"{name}: {trial.code.method}"


def _explanations(verification: Verification) -> Iterator[str]:
    from gpc.firmware.evidence import coverage, finiteness, guarantees, sparseness

    code, deviation, mismatches, _, size = verification.trial
    assert code.domain
    assert code.proof
    place = f"an emulated {verification.mcu}" if verification.mcu else "this machine"
    yield f"Ran on {place}. Errors are the worst ones."
    yield f"Against the formula: {coverage(code, deviation)}; worst at {code.domain.spelled(deviation.at)}."
    yield " ".join([f"Against the data: {_on_the_data(verification)}", *sparseness(code.model)])
    if size:
        yield f"Flash and stack are bytes, with all that is linked. {size.calls:,} calls were counted."
    else:
        yield "Add --mcu to measure flash, stack and instructions."
    yield " ".join(
        filter(None, [finiteness(code.proof, code.domain), guarantees(code) * (code.form is None)])
    )
    if mismatches == 0:
        yield "Every result has the bits that predict gives."


def _on_the_data(verification: Verification) -> str:
    code, error, advice = (
        verification.trial.code,
        verification.trial.data_error,
        "Name a data file to measure it.",
    )
    if error is None:
        reason = "the ranges leave out training rows" if code.model.scores else "the model was not fitted"
        return f"unknown, since {reason}. {advice}"
    if error.is_bound:
        return f"a bound for the {error.rows:,} training rows. {advice}"
    which = f", of which {error.rows_outside:,} lie outside" if error.rows_outside else " within"
    when = "" if verification.has_data else ", when the search delivered this same code"
    loss = "" if code.options.loss == "max" else f" The {code.options.measure} is {error.loss:.4g}."
    return f"measured on {error.rows:,} rows{which} the valid ranges{when}.{loss}"


def _document(verification: Verification) -> dict[str, Any]:
    code = verification.trial.code
    assert code.proof
    return {
        "passed": verification.passed,
        "failures": verification.failures,
        "mcu": verification.mcu,
        "tolerance": code.options.tolerance,
        "loss": code.options.loss,
        "proved_finite": code.proof.is_proved,
        "doubt_at": None if code.proof.doubt is None else code.proof.doubt.tolist(),
        **_entries(verification.trial),
        "baselines": {name: trial and _entries(trial) for name, trial in verification.baselines.items()},
    }


def _entries(trial: Trial) -> dict[str, Any]:
    return {
        "dtype": trial.code.options.dtype,
        "method": trial.code.method,
        "against_formula": trial.deviation._asdict() | {"at": trial.deviation.at.tolist()},
        "against_data": trial.data_error and trial.data_error._asdict(),
        "mismatches": trial.mismatches,
        **(trial.footprint._asdict() if trial.footprint else {}),
    }
