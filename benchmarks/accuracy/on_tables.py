"""gpc against its peers on the regression tables."""

from functools import cache, partial

import contestants
import numpy as np
import problems
from common import print_heading, print_row
from peer_results import operon_runs

SECONDS = 10
_FEW_ROWS, _FEW_ROWS_SECONDS = 30, 3
_TIMES = (1, 3, 10)


def tables(bench, seconds=SECONDS):
    """Each table's figure is the median over the seeds; a ratio is gpc's test RMSE over Operon's."""
    ours, peers = _gpc_runs(bench, seconds), _operon_runs(bench, SECONDS)
    errors, sizes = _medians(ours)
    medians = {name: _medians(runs) for name, runs in peers.items()}
    print_heading("table", f"gpc, {seconds:g} s: R² (size)", *(f"Operon, {name}" for name in peers))
    for place, problem in enumerate(problems.tables(bench.folder, 0)):
        cells = [
            f"{1 - each[place] ** 2:.4f} ({size[place]:.0f})"
            for each, size in [(errors, sizes), *medians.values()]
        ]
        print_row(problem.name, *cells)
    print_row("tables that gpc wins", "", *(np.sum(errors < theirs) for theirs, _ in medians.values()))
    print_row(
        "RMSE ratio", "", *(f"{_geometric_mean(errors / theirs):.3f}" for theirs, _ in medians.values())
    )
    everyone = [ours, *peers.values()]
    print_row("median size", *(f"{np.median(_field(runs, 'size')):.0f}" for runs in everyone))
    print_row("runs with R² < 0", *(np.sum(_field(runs, "error") > 1) for runs in everyone))
    print(f"\ngpc's longest run took {_field(ours, 'seconds').max():.2f} s.")


def tables_in_a_second(bench):
    tables(bench, 1)


def few_rows(bench):
    lasso = [
        [contestants.lasso(problem) for problem in problems.tables(bench.folder, seed, _FEW_ROWS)]
        for seed in bench.seeds
    ]
    print_heading(f"{_FEW_ROWS} training rows", "runs with R² < 0", "least R²", "median R²")
    for name, runs in (("gpc", _gpc_runs(bench, _FEW_ROWS_SECONDS, _FEW_ROWS)), ("LassoCV", lasso)):
        r2 = 1 - _field(runs, "error") ** 2
        print_row(name, f"{np.sum(r2 < 0)} of {r2.size}", f"{r2.min():.3g}", f"{np.median(r2):.3f}")


def against_time(bench):
    from matplotlib.figure import Figure

    curves = {"gpc": [_gpc_runs(bench, seconds) for seconds in _TIMES]}
    for seconds in _TIMES:
        for name, runs in _operon_runs(bench, seconds).items():
            curves.setdefault(f"Operon, {name}", []).append(runs)
    figure = Figure(figsize=(6, 4), layout="constrained")
    axes = figure.add_subplot(xscale="log", xlabel="seconds", ylabel="test RMSE / deviation, geometric mean")
    print_heading("test RMSE / deviation", *(f"{seconds} s" for seconds in _TIMES))
    for name, curve in curves.items():
        errors = [_geometric_mean(np.minimum(_medians(runs)[0], 1)) for runs in curve]
        axes.plot(_TIMES, errors, "o-", label=name)
        print_row(name, *(f"{error:.3f}" for error in errors))
    axes.set_xticks(_TIMES, map(str, _TIMES))
    axes.minorticks_off()
    axes.legend()
    figure.savefig(bench.plot, dpi=110)


@cache
def _gpc_runs(bench, seconds, train_rows=None):
    """By seed and table."""
    return [
        bench.runs(
            partial(contestants.gpc, seed=seed, seconds=seconds),
            problems.tables(bench.folder, seed, train_rows),
        )
        for seed in bench.seeds
    ]


def _operon_runs(bench, seconds):
    by_seed = [
        operon_runs(problems.tables(bench.folder, seed), seed, seconds, bench.pool, bench.measures_peers)
        for seed in bench.seeds
    ]
    return {name: [each[name] for each in by_seed] for name in by_seed[0]}


def _field(runs, name):
    return np.array([[getattr(run, name) for run in of_seed] for of_seed in runs])


def _medians(runs):
    return np.median(_field(runs, "error"), axis=0), np.median(_field(runs, "size"), axis=0)


def _geometric_mean(values):
    return np.exp(np.log(values).mean())
