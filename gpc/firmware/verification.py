"""Compiling a model's C, running it, and holding the results against the formula and the data."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gpc.codegen.ir import Floats
from gpc.codegen.routines.steps import LARGEST_WHOLE
from gpc.data.arrays import TrainingData
from gpc.firmware.baselines import baselines
from gpc.firmware.code import Code
from gpc.firmware.data_error import DataError, bound_on_training_rows, error_on
from gpc.firmware.deviation import Deviation
from gpc.firmware.domain import MOST_CHECKED, Domain, Points
from gpc.firmware.evidence import amount, finiteness, tolerance_doubt
from gpc.firmware.group_code import GroupCode
from gpc.firmware.rig import on_chip, on_host
from gpc.runtime import interpreter

if TYPE_CHECKING:
    from gpc.runtime.chips.emulator import Footprint

_SAMPLES = (1 << 12, 1 << 17)  # the fewest and the most
_EMULATED_INSTRUCTIONS = 20_000_000  # about a second's worth
_COUNTED_CALLS = 4096
_SEED = 1  # other points than those on which the code was planned


class Bench(NamedTuple):
    """Compiled code, and how many inputs there is time to run it on."""

    run: Callable[[NDArray[Any]], NDArray[Any]]
    samples: int
    footprint: Footprint | None


class Trial(NamedTuple):
    """Of one piece of code. `mismatches` counts results with other bits than `predict` gives."""

    code: Code
    deviation: Deviation
    mismatches: int | None
    data_error: DataError | None
    footprint: Footprint | None


@dataclass(frozen=True)
class Verification:
    """`baselines` holds None for one that cannot reach the same accuracy."""

    mcu: str | None
    trial: Trial
    baselines: dict[str, Trial | None]
    has_data: bool

    @property
    def failures(self) -> list[str]:
        code, deviation, mismatches, data_error, _ = self.trial
        assert code.domain
        tolerance, failures = code.options.tolerance, []
        if code.proof and code.proof.is_fault:
            failures.append(finiteness(code.proof, code.domain))
        if mismatches:
            failures.append(f"{mismatches:,} results differ from those of predict.")
        if deviation.worst > (tolerance or np.finfo(float).max):
            where = code.domain.spelled(deviation.at)
            failures.append(f"At {where} the C differs from the formula by {amount(deviation.worst, code)}.")
        if data_error and not data_error.loss <= (tolerance or np.finfo(float).max):
            verb = "may reach" if data_error.is_bound else "is"
            failures.append(f"The {code.options.measure} on the data {verb} {data_error.loss:.4g}.")
        return failures + ([] if data_error else list(tolerance_doubt(code)))

    @property
    def passed(self) -> bool:
        return not self.failures


def verify(code: Code, mcu: str | None, data: TrainingData | None) -> Verification:
    domain = code.domain or Domain(code.model, is_fixed=False)
    trial = _trial(code, domain, mcu, data)
    others = {
        name: _trial(other, other.domain or domain, mcu, data) if other else None
        for name, other in baselines(code)
    }
    return Verification(mcu, trial, others, data is not None)


def _trial(code: Code, domain: Domain, mcu: str | None, data: TrainingData | None) -> Trial:
    return trial_on(bench_for(code, domain, mcu), code, domain, data)


def bench_for(code: Code | GroupCode, domain: Domain, mcu: str | None) -> Bench:
    if not mcu:
        return Bench(on_host(code).run, max(_SAMPLES), None)
    chip = on_chip(code, mcu)
    footprint = chip.footprint(code.passed(domain.typical_rows(_COUNTED_CALLS)))
    return Bench(
        chip.run, int(np.clip(_EMULATED_INSTRUCTIONS / footprint.mean_instructions, *_SAMPLES)), footprint
    )


def trial_on(bench: Bench, code: Code, domain: Domain, data: TrainingData | None) -> Trial:
    deviations, mismatches = list[Deviation](), 0
    for points in batches(domain, bench.samples):
        returned, expected = (
            bench.run(passed := code.passed(points.rows)),
            interpreter.evaluate(code.model.program, points.rows)[0],
        )
        deviations.append(Deviation.between(code.real(returned), expected, points, code.options.is_relative))
        mismatches += _mismatches(code, passed, returned)
    if code.form is None:
        passed = wild_inputs(domain)
        mismatches += _mismatches(code, passed, bench.run(passed))
    deviation = max(deviations, key=lambda each: each.worst)._replace(
        points=sum(each.points for each in deviations)
    )

    def results(rows: Floats) -> Floats:
        return code.real(bench.run(code.passed(rows))).astype(float)

    data_error = (
        error_on(data, results, code) if data else bound_on_training_rows(code, deviation, mismatches == 0)
    )
    return Trial(code, deviation, mismatches if code.routine else None, data_error, bench.footprint)


def batches(domain: Domain, count: int) -> Iterator[Points]:
    is_every_value = (domain.value_count or np.inf) <= MOST_CHECKED
    if is_every_value:
        yield from (Points(rows, True) for rows in domain.every_value())
    if not (is_every_value and domain.is_fixed):
        yield Points(domain.sampled(count, _SEED), is_every_value)


def wild_inputs(domain: Domain) -> NDArray[np.int32]:
    """Which must be clamped."""
    generator, shape = np.random.default_rng(_SEED), (min(_SAMPLES) // 16, len(domain.shifts))
    extremes = generator.choice([-LARGEST_WHOLE - 1, -1, 0, LARGEST_WHOLE], shape)
    return np.concatenate([extremes, generator.integers(-LARGEST_WHOLE, LARGEST_WHOLE, shape)]).astype(
        np.int32
    )


def _mismatches(code: Code, passed: NDArray[Any], returned: NDArray[Any]) -> int:
    if code.routine is None:
        return 0
    expected = code.returned(passed)
    return int(np.count_nonzero((expected != returned) & ~(np.isnan(expected) & np.isnan(returned))))
