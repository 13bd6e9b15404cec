"""Compiling and running the C of several targets."""

from __future__ import annotations

from collections.abc import Sequence

from gpc.data.arrays import TrainingData
from gpc.firmware.group_code import GroupCode
from gpc.firmware.verification import Verification, bench_for, trial_on


def verify_targets(
    code: GroupCode, mcu: str | None, data: Sequence[TrainingData | None]
) -> list[Verification]:
    """One for each target. The footprint in each is that of the whole function."""
    whole = bench_for(code, code.domain, mcu)

    def verified(place: int) -> Verification:
        own, rows = code.codes[place], data[place]
        bench = whole._replace(run=lambda passed: whole.run(passed)[:, place])
        return Verification(mcu, trial_on(bench, own, own.domain or code.domain, rows), {}, rows is not None)

    return [verified(place) for place in range(len(code.codes))]
