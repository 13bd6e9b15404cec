"""Figures with 95% confidence intervals."""

import math
from collections.abc import Iterable, Sequence

import numpy as np
from scipy import stats

from gpc.reproduce.study import Estimate, Run

_CONFIDENCE = 0.95
_MOST_POINTS = 100


def success(runs: Sequence[Run]) -> Estimate:
    """In percent, with Wilson's interval."""
    test = stats.binomtest(sum(run.is_solved for run in runs), len(runs))
    return Estimate(
        *(100 * float(share) for share in (test.statistic, *test.proportion_ci(_CONFIDENCE, "wilson")))
    )


def mean(values: Iterable[float]) -> Estimate:
    """Of what cannot be negative, with Student's interval."""
    sample = np.fromiter(values, float)
    centre, reach = float(sample.mean()), math.nan
    if len(sample) > 1:
        reach = float(stats.t.ppf((1 + _CONFIDENCE) / 2, len(sample) - 1) * stats.sem(sample))
    return Estimate(centre, max(centre - reach, 0.0), centre + reach)


def median(values: Iterable[float]) -> Estimate:
    """With the interval from order statistics, which wild values do not disturb."""
    sample = np.sort(np.fromiter(values, float))
    rank = int(stats.binom.ppf((1 - _CONFIDENCE) / 2, len(sample), 0.5))
    ends = (float(sample[rank - 1]), float(sample[-rank])) if rank else (math.nan, math.nan)
    return Estimate(float(np.median(sample)), *ends)


def generations_of(runs: Sequence[Run]) -> list[int]:
    """Evenly spaced ones, few enough for a chart."""
    count = min(len(run.history) for run in runs)
    return list(np.linspace(0, count - 1, min(count, _MOST_POINTS)).round().astype(int).tolist())


def course(runs: Sequence[Run], field: str) -> list[Estimate]:
    return [mean(run.history[field][generation] for run in runs) for generation in generations_of(runs)]
