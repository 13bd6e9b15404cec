"""Compiling and running the C of a classifier."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from gpc import decisions
from gpc.codegen.ir import Floats
from gpc.data.arrays import TrainingData
from gpc.firmware.evidence import finiteness, tolerance_doubt
from gpc.firmware.exporting import doubts_of
from gpc.firmware.group_code import GroupCode
from gpc.firmware.verification import Bench, batches, bench_for, wild_inputs
from gpc.runtime import interpreter

if TYPE_CHECKING:
    from gpc.runtime.chips.emulator import Footprint

# Any rounding moves a boundary a little, so only many clear decisions that differ are a failure.
_NEAR_TIE, _MOST_UPSET_SHARE = 1e-3, 0.01


class Accuracies(NamedTuple):
    rows: int
    of_code: float
    of_model: float


@dataclass(frozen=True)
class ClassVerification:
    """Where the C has another class, the model's own leads that one's score by up to `widest_lead`.

    `upsets` counts the points where it leads by more than a near tie and the tolerance explain, and
    `mismatches` those where `predict` in the same number format has another class than the C.
    """

    code: GroupCode
    mcu: str | None
    points: int
    agreements: int
    widest_lead: float
    upsets: int
    mismatches: int | None
    accuracies: Accuracies | None
    footprint: Footprint | None

    @property
    def failures(self) -> list[str]:
        return list(self._failures())

    @property
    def passed(self) -> bool:
        return not self.failures

    def _failures(self) -> Iterator[str]:
        for code in self.code.codes:
            if code.proof and code.domain and code.proof.is_fault:
                yield f"{code.model.target}: {finiteness(code.proof, code.domain)}"
        yield from doubts_of(self.code, tolerance_doubt)
        if self.mismatches:
            yield f"{self.mismatches:,} classes differ from those of predict."
        if self.upsets > _MOST_UPSET_SHARE * self.points:
            yield f"On {self.upsets:,} points the C differs from a clear decision of the model."


def verify_classes(code: GroupCode, mcu: str | None, data: TrainingData | None) -> ClassVerification:
    bench = bench_for(code, code.domain, mcu)
    leads, points, mismatches = list[float](), 0, 0
    for rows, _ in batches(code.domain, bench.samples):
        places = bench.run(passed := code.passed(rows)).astype(int)
        leads += decisions.leads_over(_scores(code, rows), places).tolist()
        points += len(rows)
        mismatches += int((places != code.returned(passed)).sum())
    if code.form is None:
        passed = wild_inputs(code.domain)
        mismatches += int((bench.run(passed) != code.returned(passed)).sum())
    excused = _NEAR_TIE + 2 * (code.codes[0].options.tolerance or 0)
    return ClassVerification(
        code,
        mcu,
        points,
        agreements=points - len(leads),
        widest_lead=max(leads, default=0.0),
        upsets=sum(lead > excused for lead in leads),
        mismatches=None if code.calls_libm else mismatches,
        accuracies=_accuracies(code, bench, data) if data else None,
        footprint=bench.footprint,
    )


def _scores(code: GroupCode, rows: Floats) -> Floats:
    return np.transpose(interpreter.evaluate(code.group.program, rows))


def _accuracies(code: GroupCode, bench: Bench, data: TrainingData) -> Accuracies:
    answers = bench.run(code.passed(data.X)), decisions.winners(_scores(code, data.X))
    return Accuracies(
        len(data.y), *(float(np.average(each == data.y, weights=data.weights)) for each in answers)
    )
