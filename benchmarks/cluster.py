"""Formulas a second on one and on two workers of a local Dask cluster, and the client's work and traffic."""

import pickle
import time

from common import against, print_heading, print_row
from distributed import Client, LocalCluster
from long_runs import noisy_table

import gpc
from gpc.search.cluster import Archipelago

SECONDS, SEEDS, TARGET = 12, (0, 1), 1.7


def measure(workers, X, y):
    """Formulas, bytes that come back and the client's processor seconds, each for a second of the search."""
    take, sizes, tried = Archipelago._take, [], 0

    def measuring_take(archipelago, island, report):
        sizes.append(len(pickle.dumps(report)))
        take(archipelago, island, report)

    with (
        LocalCluster(n_workers=workers, threads_per_worker=1, dashboard_address=None) as local,
        Client(local) as client,
    ):
        gpc.SymbolicRegressor(scheduler=client, max_evaluations=20_000).fit(X, y)
        Archipelago._take, start = measuring_take, time.process_time()
        for seed in SEEDS:
            tried += (
                gpc.SymbolicRegressor(scheduler=client, time_limit=SECONDS, random_state=seed)
                .fit(X, y)
                .evaluations_
            )
        Archipelago._take = take
        return [total / SECONDS / len(SEEDS) for total in (tried, sum(sizes), time.process_time() - start)]


def main():
    X, y = noisy_table((1000, 5))
    print_heading(
        "workers", "formulas a second", "ratio", "MB a second from each", "client and scheduler, cores"
    )
    results = {workers: measure(workers, X, y) for workers in (1, 2)}
    for workers, (speed, traffic, load) in results.items():
        ratio = against(speed / results[1][0], TARGET if workers == 2 else None)
        print_row(workers, f"{speed:,.0f}", ratio, f"{traffic / workers / 1e6:.2f}", f"{load:.2f}")


if __name__ == "__main__":
    main()
