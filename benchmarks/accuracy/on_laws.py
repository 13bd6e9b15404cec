"""How often gpc finds the law behind a table."""

from functools import partial

import contestants
import problems
from common import print_heading, print_row
from recovery import is_recovered

SECONDS = 10
_EXACT = 1e-9  # of the target's deviation
_NOISE = 0.01


def feynman(bench):
    _report(bench, "Feynman", partial(problems.feynman, bench.folder), is_recovered)


def noisy_feynman(bench):
    _report(bench, "Feynman with noise", partial(problems.feynman, bench.folder, noise=_NOISE), is_recovered)


def strogatz(bench):
    _report(bench, "Strogatz", partial(problems.strogatz, bench.folder), is_recovered)


def engineering(bench):
    _report(bench, "engineering", partial(problems.engineering, held_out=False), _is_exact)


def held_out_engineering(bench):
    _report(bench, "engineering, held out", partial(problems.engineering, held_out=True), _is_exact)


def _is_exact(_problem, run):
    return run.error < _EXACT


def _report(bench, title, make_problems, judge):
    print_heading(title, "found", "share", "missed")
    for seed in bench.seeds:
        chosen = make_problems(seed)[:: bench.stride]
        runs = bench.runs(partial(contestants.gpc, seed=seed, seconds=SECONDS), chosen)
        verdicts = bench.pool.map(judge, chosen, runs)
        missed = [problem.name for problem, is_found in zip(chosen, verdicts, strict=True) if not is_found]
        found = len(chosen) - len(missed)
        print_row(
            f"seed {seed}", f"{found} of {len(chosen)}", f"{found / len(chosen):.0%}", ", ".join(missed)
        )
