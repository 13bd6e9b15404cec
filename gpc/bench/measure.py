"""Timing one program on every back end."""

import itertools
import time
import timeit
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from gpc.bench.agreement import Agreement, Values, compare
from gpc.bench.payoff import Payoff, Timing, payoff
from gpc.codegen.floats import FloatFormat
from gpc.codegen.ir import Floats, Programs
from gpc.codegen.parser import parse
from gpc.runtime.choice import BACKENDS
from gpc.runtime.prediction import compile_predictor

_MEASURED = [backend for backend in BACKENDS if backend != "auto"]
_BATCH_SECONDS = 0.005  # long enough for the clock, short enough that some batch runs undisturbed
_BATCHES = 5
_ROWS_COMPARED = 10_000


@dataclass(frozen=True)
class Benchmark:
    dtype: str
    row_counts: tuple[int, ...]
    timings: dict[str, Timing]
    payoffs: tuple[Payoff, ...]
    agreement: Agreement


def measure(program: Programs, rows: Floats, form: FloatFormat) -> Benchmark:
    """Time the first 1, 10, 100, ... rows, and all of them."""
    table = np.ascontiguousarray(rows, form.dtype)
    row_counts = tuple(sorted({10**power for power in range(len(str(len(table))))} | {len(table)}))
    compared = np.linspace(0, len(table) - 1, min(len(table), _ROWS_COMPARED), dtype=np.int64)
    timings, results = {}, {}
    for backend in _MEASURED:
        predictor, compile_seconds = _compiled(program, form, backend)
        run_seconds = tuple(_best_seconds(partial(predictor, table[:count])) for count in row_counts)
        timings[backend] = Timing(compile_seconds, run_seconds)
        results[backend] = predictor(table)[0, compared]
    pairs = itertools.combinations(_MEASURED, 2)
    payoffs = tuple(payoff(backend, rival, row_counts, timings) for rival, backend in pairs)
    return Benchmark(
        form.name, row_counts, timings, payoffs, compare(program, table[compared], form, results)
    )


def _compiled(program: Programs, form: FloatFormat, backend: str) -> tuple[Callable[[Values], Values], float]:
    # Loading LLVM and Numba is paid once in a process, and is no cost of this program.
    compile_predictor(parse("x + 1", ["x"]), form, backend)(np.ones((1, 1), form.dtype))
    start = time.perf_counter()
    predictor = compile_predictor(program, form, backend)
    return predictor, time.perf_counter() - start


def _best_seconds(call: Callable[[], object]) -> float:
    timer = timeit.Timer(call)
    calls = max(1, int(_BATCH_SECONDS / max(timer.timeit(1), 1e-6)))
    return min(timer.repeat(_BATCHES, calls)) / calls
