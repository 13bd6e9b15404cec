"""How good gpc's formulas are. Every run has one thread, and a core to itself.

python benchmarks/accuracy/run.py DATA_FOLDER [SUITE ...]
"""

import argparse
import os
import sys
from concurrent.futures import Executor, ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

os.environ["OMP_NUM_THREADS"] = "1"
sys.path.append(str(Path(__file__).parent.parent))

import contestants
import on_laws
import on_nist
import on_tables
import problems

SUITES = {
    suite.__name__: suite
    for suite in (
        on_tables.tables,
        on_tables.tables_in_a_second,
        on_tables.few_rows,
        on_tables.against_time,
        on_laws.feynman,
        on_laws.noisy_feynman,
        on_laws.strogatz,
        on_laws.engineering,
        on_laws.held_out_engineering,
        on_nist.nist,
    )
}
QUICK = ("tables", "tables_in_a_second", "feynman", "noisy_feynman", "strogatz", "engineering", "nist")
QUICK_STRIDE = 5


@dataclass(eq=False)
class Bench:
    folder: Path
    seeds: range
    stride: int  # only every so many laws are tried
    plot: Path
    measures_peers: bool
    is_verbose: bool
    pool: Executor

    def runs(self, contestant, chosen):
        runs = []
        for problem, run in zip(chosen, self.pool.map(contestant, chosen), strict=True):
            if self.is_verbose:
                print(
                    f"{problem.name}: {run.error:.3g} in {run.seconds:.1f} s: {run.formula}", file=sys.stderr
                )
            runs.append(run)
        return runs


def warm_up():
    """Compiling and loading are not what is measured."""
    contestants.gpc(problems.engineering(0, held_out=False)[1], 0, 1)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("suites", nargs="*", help=", ".join(SUITES))
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--quick", action="store_true", help="one seed and a fifth of the laws: five minutes")
    parser.add_argument("--measure-peers", action="store_true", help="and store their new results")
    parser.add_argument("--plot", type=Path, default=Path("accuracy.png"))
    parser.add_argument("--verbose", action="store_true", help="print every formula")
    options = parser.parse_intermixed_args()
    seeds = range(options.first_seed, options.first_seed + (1 if options.quick else options.seeds))
    stride = QUICK_STRIDE if options.quick else 1
    warm_up()
    with ProcessPoolExecutor(initializer=warm_up) as pool:
        bench = Bench(
            options.folder, seeds, stride, options.plot, options.measure_peers, options.verbose, pool
        )
        for name in options.suites or (QUICK if options.quick else SUITES):
            SUITES[name](bench)
            print()


if __name__ == "__main__":
    main()
