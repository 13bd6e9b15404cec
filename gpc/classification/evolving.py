"""A search for one class's log-odds against all others. What it finds is only a source of terms."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gpc.codegen.ir import Programs, concatenate
from gpc.codegen.passes.dead_code import select
from gpc.data.arrays import TrainingData
from gpc.runtime.losses import logistic_loss
from gpc.search.budget import Budget
from gpc.search.description import description_lengths
from gpc.search.driver import run_search
from gpc.search.history import History
from gpc.search.judge import Judge
from gpc.search.sampling import Sample, effective_rows
from gpc.search.supervision import Supervisor
from gpc.search.task import Task
from gpc.search.units import Units

_DOUBT = 0.05  # rows of each side that are taken to be mislabelled, so that no constant runs to infinity
_SEPARATED_NATS = 4.0  # a formula whose whole loss is below this leaves nothing to find but a smaller one
_DRAFTS_OF_A_SIZE = 4  # some may have poles
# What a nat of description counts for, beside one of misfit.
LIKELY_THRIFTS = (1.0, 0.5)
THRIFTS = (*LIKELY_THRIFTS, 2.0, 0.25, 4.0, 0.1, 0.0)


class Evolved(NamedTuple):
    formulas: Programs  # the best for each thrift, or none
    history: History


def evolve_log_odds(
    sample: TrainingData,
    judge: Judge,
    budget: Budget,
    generator: np.random.Generator,
    supervisor: Supervisor,
) -> Evolved:
    """The sample's target is 1 for the class and 0 for the others."""
    row_count = effective_rows(sample)
    members = float(np.average(sample.y, weights=sample.weights)) * row_count
    chances = np.where(sample.y, 1 - _DOUBT / (members + 1), _DOUBT / (row_count - members + 1))
    sample, loss = replace(sample, y=chances), logistic_loss(chances)
    settings = replace(judge.settings, tolerance=min(_SEPARATED_NATS / row_count, loss.typical / 4))
    task = Task(sample, Units.of(sample, loss), settings, loss, judge.starts())
    search = run_search(task, Sample(sample, generator), budget, generator, supervisor)
    history, evolution = search.history, search.team.evolution
    found = [] if evolution.archive.is_empty else [evolution.archive.best_of_each_size(_DRAFTS_OF_A_SIZE)]
    drafts = concatenate([search.task.starts, *map(evolution.formulas, found)])
    if len(drafts.outputs):
        drafts = select(drafts, np.flatnonzero(judge.rules.are_safe(drafts)))
    if not len(drafts.outputs):
        return Evolved(drafts, history)
    misfits = row_count * task.data.in_target_units(judge.backend.losses(drafts, task.data))
    nats = description_lengths(drafts, judge.rules, row_count, len(sample.inputs))
    return Evolved(select(drafts, np.argmin(misfits + np.outer(THRIFTS, nats), axis=1)), history)
