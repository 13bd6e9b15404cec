"""Running a study's trials on threads. A run's seed depends only on its place, so threads change nothing."""

import math
import threading
from collections.abc import Callable
from concurrent.futures import CancelledError, ThreadPoolExecutor

import numpy as np

from gpc.classic.algorithm import Problem
from gpc.classic.run import ALGORITHMS
from gpc.representations.parameters import PARAMETERS
from gpc.reproduce.study import Results, Run, Study, Trial
from gpc.runtime import interpreter


def run_study(
    study: Study, runs: int, seed: int, threads: int, on_advance: Callable[[float], None]
) -> Results:
    """`on_advance` is told each further share of the work that is done."""
    trials = list(dict.fromkeys(study.trials))  # two tables may share one
    is_cancelled, share = threading.Event(), 1 / (runs * len(trials))

    def advance(part_of_run: float) -> None:
        if is_cancelled.is_set():
            raise CancelledError
        on_advance(part_of_run * share)

    pool = ThreadPoolExecutor(threads)
    try:
        rounds = [
            [
                pool.submit(_run, trial, (seed, place, number), study.needs_r2, advance)
                for place, trial in enumerate(trials)
            ]
            for number in range(runs)
        ]
        return {trial: [futures[place].result() for futures in rounds] for place, trial in enumerate(trials)}
    finally:
        is_cancelled.set()
        pool.shutdown(cancel_futures=True)


def _run(trial: Trial, seed: tuple[int, ...], needs_r2: bool, advance: Callable[[float], None]) -> Run:
    data, parameters = trial.problem(), PARAMETERS[trial.representation].resolve(trial.parameters)
    problem = Problem(data, trial.operators or parameters.operators)
    algorithm, done = ALGORITHMS[trial.representation](problem, parameters, seed), 0
    if not trial.stops_when_solved:
        algorithm.ignore_success()
    for _ in algorithm.slices(parameters.generations):
        advance((algorithm.generation - done) / parameters.generations)
        done = algorithm.generation
    advance(1 - done / parameters.generations)
    r2 = math.nan
    if needs_r2:
        with np.errstate(over="ignore"):
            r2 = (
                1
                - np.mean((interpreter.evaluate(algorithm.best().lower(), data.X)[0] - data.y) ** 2)
                / data.y.var()
            )
    return Run(algorithm.is_solved, algorithm.best_fitness, float(r2), algorithm.history)
