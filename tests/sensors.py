"""Sensors' own equations, and random formulas with ranges over which they are finite."""

import numpy as np
from programs import random_programs

from gpc import Model
from gpc.runtime.proof import prove

_LOG_OHMS = "log(10000*code/(4096 - code))"
_GAMMA = "(log(h/100) + 17.62*t/(243.12 + t))"


def thermistor(**options):
    law = Model.from_formula(f"1/(1.129148e-3 + 2.34125e-4*{_LOG_OHMS} + 8.76741e-8*{_LOG_OHMS}**3) - 273.15")
    return law.with_options(ranges={"code": (136, 3978)}, whole=["code"], **options)


def dew_point(**options):
    law = Model.from_formula(f"243.12*{_GAMMA}/(17.62 - {_GAMMA})", ["t", "h"])
    return law.with_options(ranges={"t": (-20, 60), "h": (5, 100)}, **options)


def ranged(formula, **ranges):
    return Model.from_formula(formula, list(ranges)).with_options(ranges=ranges)


def rows_within(model, count, seed=0):
    low, high = np.transpose(model.ranges)
    rows = np.vstack([low, high, np.random.default_rng(seed).uniform(low, high, (count - 2, len(low)))])
    return np.where(np.isin(model.inputs, model.whole_inputs), rows.round(), rows)


def finite_models(seed, count):
    """Without libm. Two in three have a tolerance, of a thousandth of their range or a hundred-thousandth."""
    rng, models = np.random.default_rng(seed), []
    for program in random_programs(seed, 4 * count, largest=16):
        lows, widths = rng.choice([-3, -1, -0.5, 0, 0.1, 0.5, 2, 40], 3), rng.choice([0.4, 1, 5, 30], 3)
        ranges = {name: (low, low + width) for name, low, width in zip("abc", lows, widths, strict=True)}
        model = Model(program, tuple("abc")).with_options(ranges=ranges, libm=False)
        if model.used_inputs and prove(program, np.array([model.ranges])).is_proved:
            span = float(np.ptp(model.predict(rows_within(model, 500))))
            share = (None, 1e-3, 1e-5)[len(models) % 3]
            if 1e-3 < span < 1e6:
                models.append(model.with_options(tolerance=share and share * span))
    assert len(models) >= count
    return models[:count]
