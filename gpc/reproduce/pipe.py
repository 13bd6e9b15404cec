"""PIPE against tree GP on Salustowicz and Schmidhuber's regression benchmark."""

from collections.abc import Sequence

import numpy as np

from gpc.representations.parameters import PipeParameters
from gpc.reproduce.estimates import mean, median
from gpc.reproduce.problems import damped_wave
from gpc.reproduce.study import Chart, Estimate, Findings, Results, Row, Run, Study, Table, Trial

_EVALUATIONS = 100_000
_CHECKPOINTS = range(2000, _EVALUATIONS + 1, 2000)
_COMMON = {"min_constant": 0, "max_constant": 1, "max_length": PipeParameters.max_length}


def _trial(representation: str, population: int, **parameters: float) -> Trial:
    effort = {"population": population, "generations": _EVALUATIONS // population}
    return Trial(
        representation, damped_wave, {**_COMMON, **effort, **parameters}, PipeParameters.operators, False
    )


# With one constant in its pool, or a hundred, TinyGP would seldom draw the other kind of terminal.
_SYSTEMS = {
    "PIPE": _trial("pipe", PipeParameters.population),
    "tree GP": _trial("tree", 2000, constants=3, depth=6, tournament=4),
}


def _findings(results: Results) -> Findings:
    rows, baseline = [], abs(damped_wave().y).sum()
    for name, trial in _SYSTEMS.items():
        errors = [run.best_fitness for run in results[trial]]
        extremes = [Estimate(error, np.nan, np.nan) for error in (min(errors), max(errors))]
        rows.append(Row(name, [median(errors), mean(errors), *extremes]))
    table = Table(
        f"Summed error after {_EVALUATIONS:,} evaluations; the constant 0 scores {baseline:.1f}",
        ["median", "mean", "best run", "worst run"],
        rows,
        "no figure could be confirmed",
    )
    lines = {name: _course(results[trial]) for name, trial in _SYSTEMS.items()}
    return Findings(
        [table], [Chart("The best so far", "evaluations", "median summed error", _CHECKPOINTS, lines)]
    )


def _course(runs: Sequence[Run]) -> list[Estimate]:
    places = np.searchsorted(runs[0].history["evaluations"], _CHECKPOINTS)
    return [median(run.history["best_fitness"][place] for run in runs) for place in places]


STUDY = Study(list(_SYSTEMS.values()), runs=100, findings=_findings)
