"""Measure what each kind of step costs on the emulated chips, and write codegen/routines/prices.json.

Random formulas are exported, compiled and run. The prices are the non-negative ones that explain their flash
and their instructions best. Every fifth formula is kept out of the fit, to show how well the prices predict.
"""

import json
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from pathlib import Path

import numpy as np
from scipy.optimize import nnls

import gpc
from gpc.codegen.operators import BY_NAME
from gpc.codegen.routines.curves import SHAPES
from gpc.codegen.routines.prices import Cost, executed, written
from gpc.codegen.routines.steps import OutOfReach
from gpc.firmware.attempts import Attempts
from gpc.firmware.options import DTYPES
from gpc.firmware.rig import on_chip
from gpc.runtime.chips.toolchain import CHIPS

OUTPUT = Path(__file__).parents[2] / "codegen/routines/prices.json"
FORMULAS = {"fixed": 260, "float32": 200, "float64": 100}  # for each chip
FUNCTIONS = ("sqrt", "exp", "log", "sin", "tanh", "atan", "abs")
RANGES = {"a": (0.5, 3.0), "b": (0.2, 20.0), "c": (-2.0, 2.0)}
SAMPLED_CALLS = 24


def random_formula(rng, size, names):
    if size <= 1:
        return f"{rng.uniform(0.1, 5):.4f}" if rng.random() < 0.35 else str(rng.choice(names))
    if rng.random() < 0.2:
        return f"{rng.choice(FUNCTIONS)}({random_formula(rng, size - 1, names)})"
    left = int(rng.integers(1, size))
    operands = random_formula(rng, left, names), random_formula(rng, size - left, names)
    return str(
        rng.choice(
            ["({} + {})", "({} - {})", "({}*{})", "({}/{})", "max({}, {})"], p=[0.3, 0.15, 0.3, 0.2, 0.05]
        )
    ).format(*operands)


def code_for(formula, mcu, dtype, share):
    """With a tolerance that is this share of the formula's range."""
    model = gpc.Model.from_formula(formula, list(RANGES)).with_options(ranges=RANGES, mcu=mcu, dtype=dtype)
    rows = np.random.default_rng(0).uniform(*np.transpose(list(RANGES.values())), (256, len(RANGES)))
    with np.errstate(invalid="ignore"):
        return model.with_options(tolerance=share and share * float(np.ptp(model.predict(rows)))).code()


def measured(code, mcu):
    footprint = on_chip(code, mcu).footprint(code.passed(code.domain.typical_rows(SAMPLED_CALLS)))
    return Cost(footprint.flash, footprint.mean_instructions)


def samples(mcu):
    rng = np.random.default_rng(0)
    for dtype in DTYPES:
        count = 0
        while count < FORMULAS[dtype]:
            formula = random_formula(rng, rng.integers(2, 12), list(RANGES)[: rng.integers(1, 4)])
            with suppress(gpc.InputError, OutOfReach):
                code = code_for(
                    formula, mcu, dtype, None if rng.random() < 0.2 else 10 ** rng.uniform(-5, -2)
                )
                if len(code.domain.used) == 1 and code.options.tolerance:  # not only the shapes that won
                    code = Attempts(code.domain, code.options).within(
                        code.options.tolerance, SHAPES[rng.integers(len(SHAPES))]
                    )
                yield code.routine, measured(code, mcu)
                count += 1


def fitted_prices(tallies, costs, known):
    """And the median relative error on the formulas that were kept out. `known` needs no price."""
    kinds = sorted(set().union(*tallies))
    matrix = np.array([[tally[kind] for kind in kinds] for tally in tallies], float) / costs[:, None]
    wanted, is_kept_out = 1 - known / costs, np.arange(len(costs)) % 5 == 0
    trial = nnls(matrix[~is_kept_out], wanted[~is_kept_out])[0]
    prices = nnls(matrix, wanted)[0].round(1).tolist()
    return dict(zip(kinds, prices, strict=True)), np.median(np.abs(matrix @ trial - wanted)[is_kept_out])


def operator_costs(mcu, dtype):
    """What one more use of each operator adds to a formula, in nodes of plain arithmetic."""

    def total(formula):
        return measured(code_for(formula, mcu, dtype, 1e-3), mcu).total

    base = "(a*b + 1.7)/(a + b) - c*{}"
    plain = total(base.format("(0.3*a + 0.02*b - 1)"))
    node = (total(base.format("((0.3*a + 0.02*b - 1)*(1.3*a + 0.7*b) + 2.1*c)")) - plain) / 12
    costs = {}
    for name, operator in BY_NAME.items():
        operand = "0.3*a + 0.02*b - 1" if name in ("asin", "acos", "tan") else "0.9*a + 0.2*b"
        call = (
            f"{name}({operand})"
            if operator.arity == 1
            else f"{name}({operand}, {'1.3' if name == 'pow' else 'a'})"
        )
        costs[name] = int(
            np.clip(
                round((total(base.format(call)) - plain) / node) - operator.size - operator.arity + 2, 1, 100
            )
        )
    return {name: cost for name, cost in costs.items() if cost > 1}


def prices(mcu):
    routines, costs = zip(*samples(mcu), strict=True)
    flash, instructions = np.array(costs).T
    tables = np.array([sum(each.table_bytes for each in routine.callees()) for routine in routines])
    by_flash, flash_error = fitted_prices([*map(written, routines)], flash, tables)
    by_time, time_error = fitted_prices([*map(executed, routines)], instructions, 0)
    print(f"{mcu}: median error {flash_error:.1%} in flash, {time_error:.1%} in instructions")
    operators = {dtype: operator_costs(mcu, dtype) for dtype in DTYPES}
    return {"flash": by_flash, "instructions": by_time, "operators": operators}


def main():
    with ProcessPoolExecutor() as pool:
        table = dict(zip(CHIPS, pool.map(prices, CHIPS), strict=True))
    OUTPUT.write_text(json.dumps(table, indent=1) + "\n")


if __name__ == "__main__":
    main()
