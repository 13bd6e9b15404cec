"""Operon's results on the tables, stored so that they need not be measured for every comparison."""

import json
from pathlib import Path

import contestants
from contestants import OPERON_CONFIGURATIONS, Run

_FILE = Path(__file__).with_name("operon.json")


def operon_runs(problems, seed, seconds, pool, measure_again=False):
    """For each configuration, a run for each problem."""
    stored = json.loads(_FILE.read_text()) if _FILE.exists() else {}
    jobs = {
        (configuration, f"{problem.name} {configuration} {seconds:g}s seed {seed}"): problem
        for configuration in OPERON_CONFIGURATIONS
        for problem in problems
    }
    futures = {
        key: pool.submit(contestants.operon, problem, seed, seconds, configuration)
        for (configuration, key), problem in jobs.items()
        if measure_again or key not in stored
    }
    if futures:
        stored |= {key: [future.result().error, future.result().size] for key, future in futures.items()}
        lines = (f"{json.dumps(key)}: {json.dumps(run)}" for key, run in sorted(stored.items()))
        _FILE.write_text("{\n" + ",\n".join(lines) + "\n}\n")
    return {
        name: [Run(*stored[key]) for configuration, key in jobs if configuration == name]
        for name in OPERON_CONFIGURATIONS
    }
