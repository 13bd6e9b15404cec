"""A published algorithm as a search: its limits, its progress and its result."""

import math
from collections.abc import Callable
from typing import Any

from gpc.classic.algorithm import Algorithm, Problem
from gpc.classic.gep import Gep
from gpc.classic.mep import Mep
from gpc.classic.pipe import Pipe
from gpc.classic.tinygp import TinyGp
from gpc.codegen.emit.formula import printed_size
from gpc.codegen.errors import InputError
from gpc.data.arrays import TrainingData
from gpc.genomes import Genome
from gpc.search.progress import Progress, rough_formula
from gpc.search.settings import Settings
from gpc.search.supervision import Supervisor

ALGORITHMS: dict[str, Callable[[Problem, Any, Any], Algorithm[Genome]]] = {
    "tree": TinyGp,
    "mep": Mep,
    "gep": Gep,
    "stroganoff": Gep,
    "pipe": Pipe,
}
_LARGEST_SHOWN = 500  # nodes of a formula beside the progress bar


def run_classic(data: TrainingData, settings: Settings, supervisor: Supervisor) -> Algorithm[Genome]:
    if data.weights is not None:
        raise InputError(
            "the published algorithms have no sample weights; leave out sample_weight or classic"
        )
    parameters, problem = (
        settings.resolved_parameters(),
        Problem(data, settings.operator_names(), settings.backend),
    )
    algorithm = ALGORITHMS[str(settings.representation)](problem, parameters, settings.random_state)
    has_other_limit = settings.time_limit or settings.max_evaluations
    is_endless = has_other_limit and "generations" not in settings.given_parameters()
    generations, evaluations = (
        math.inf if is_endless else parameters.generations,
        settings.max_evaluations or math.inf,
    )
    clock = supervisor.clock

    def progress() -> Progress:
        shares = (
            algorithm.generation / generations,
            algorithm.evaluations / evaluations,
            clock.elapsed / clock.limit,
        )
        return Progress(
            min(max(shares), 1), algorithm.evaluations, algorithm.best_fitness, _glimpse(algorithm)
        )

    for _ in algorithm.slices(generations, evaluations):
        if algorithm.least_error < math.inf:
            supervisor.report(progress)
            if clock.has_run_out or clock.is_stopped:
                break
    return algorithm


def _glimpse(algorithm: Algorithm[Genome]) -> str:
    program = algorithm.best().lower()
    if len(program.code) > _LARGEST_SHOWN or printed_size(program) > _LARGEST_SHOWN:
        return f"a formula of {len(program.code):,} instructions"
    return rough_formula(program, algorithm.problem.data.inputs)
