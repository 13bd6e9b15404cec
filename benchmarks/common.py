"""Random formulas, timing and reporting, shared by the benchmarks."""

import time

import numpy as np

from gpc.runtime.native import host_cpu

INPUTS = [f"x{column}" for column in range(10)]
OPERATOR_SETS = {"+ - * /": (), "with exp, sin": ("exp", "sin")}
TURN_SECONDS = 0.02  # a short call is repeated for this long
HAS_AVX512 = "+avx512f" in host_cpu().features.split(",")


def random_formulas(count, functions, seed):
    """Trees of 5 to 50 nodes. Every operator is as likely as any other, and a leaf in four is a constant."""
    rng = np.random.default_rng(seed)

    def leaf():
        return f"{rng.uniform(0.1, 3):.4f}" if rng.random() < 0.25 else str(rng.choice(INPUTS))

    def tree(size):
        choices = [*("+-*/" if size > 2 else ""), *(functions if size > 1 else ())]
        if not choices:
            return leaf()
        operator = rng.choice(choices)
        if operator in functions:
            return f"{operator}({tree(size - 1)})"
        left = int(rng.integers(1, size - 1)) if functions else 2 * int(rng.integers((size - 1) // 2)) + 1
        return f"({tree(left)} {operator} {tree(size - 1 - left)})"

    sizes = rng.integers(5, 51, count) if functions else 2 * rng.integers(2, 25, count) + 1
    return [tree(size) for size in sizes]


def numpy_function(formula):
    """The formula as a user would write it in NumPy, compiled once by Python."""
    return eval(f"lambda {', '.join(INPUTS)}: {formula}", {"exp": np.exp, "sin": np.sin})


def best_times(calls, rounds=5):
    """The shortest time of each call. They take turns, so that a busy spell hits all alike."""
    times = dict.fromkeys(calls, np.inf)
    for _ in range(rounds):
        for name, call in calls.items():
            turn_ends = time.perf_counter() + TURN_SECONDS
            while (start := time.perf_counter()) < turn_ends:
                call()
                times[name] = min(times[name], time.perf_counter() - start)
    return times


def against(ratio, target):
    return f"{ratio:.3g}x" + (
        "" if target is None else f" ({'meets' if ratio >= target else 'MISSES'} {target:.3g}x)"
    )


def print_heading(*columns):
    print(f"CPU: {host_cpu().name}, {'with' if HAS_AVX512 else 'without'} AVX-512\n")
    print_row(*columns)
    print_row(*["---"] * len(columns))


def print_row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
