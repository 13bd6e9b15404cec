"""What `gpc verify` says of a classifier."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from gpc.firmware.class_verification import ClassVerification


def class_report(result: ClassVerification) -> Iterator[str]:
    from gpc.firmware.evidence import guarantees, rounded_up

    first = result.code.codes[0]
    place = f"an emulated {result.mcu}" if result.mcu else "this machine"
    yield f"Ran on {place}, in {first.options.dtype}{' with libm' * result.code.calls_libm}."
    yield f"The C gives the model's class on {result.agreements:,} of {result.points:,} points in the ranges."
    if result.agreements < result.points:
        yield f"Elsewhere the model's class leads by a score of at most {rounded_up(result.widest_lead)}."
    if result.accuracies:
        rows, of_code, of_model = result.accuracies
        yield f"On {rows:,} rows of data its accuracy is {of_code:.5g}, and the model's {of_model:.5g}."
    if size := result.footprint:
        yield (
            f"It takes {size.flash:,} bytes of flash, {size.stack:,} of stack, "
            f"and {size.mean_instructions:,.0f} instructions, at most {size.most_instructions:,}."
        )
    else:
        yield "Add --mcu to measure flash, stack and instructions."
    if _is_proved(result):
        yield "Interval analysis proves every score finite over the valid ranges."
    else:
        yield "A score may have a pole within the valid ranges; gpc export says where."
    if first.form is None:
        yield guarantees(first)
    if result.mismatches == 0:
        yield "Every class is the one that predict gives in this number format."
    yield " ".join(["Passed." if result.passed else "FAILED.", *result.failures])


def class_document(result: ClassVerification) -> dict[str, Any]:
    names = ("passed", "failures", "mcu", "points", "agreements", "widest_lead", "upsets", "mismatches")
    return {
        **{name: getattr(result, name) for name in names},
        "dtype": result.code.codes[0].options.dtype,
        "proved_finite": _is_proved(result),
        "accuracies": result.accuracies and result.accuracies._asdict(),
        **(result.footprint._asdict() if result.footprint else {}),
    }


def _is_proved(result: ClassVerification) -> bool:
    return all(code.proof and code.proof.is_proved for code in result.code.codes)
