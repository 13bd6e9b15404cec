"""Sensors, each as the table that gpc is given, a finer one on which it is judged, and the usual equation."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from gpc import Model

M0, M4 = "cortex-m0plus", "cortex-m4f"


class Case(NamedTuple):
    mcu: str
    dtype: str
    tolerance: float
    truth: Callable  # of the columns
    fitted: dict  # the values of each input, of which the table holds every combination
    judged: dict
    equation: str | None  # where the truth has a closed form
    noise: float = 0.0  # uniform, at most this
    targets: tuple[int, int] | None = None  # bytes and instructions


def grid(axes):
    return np.stack(np.meshgrid(*axes.values(), indexing="ij"), axis=-1).reshape(-1, len(axes)).astype(float)


def closed(mcu, dtype, tolerance, equation, fitted, judged, **more):
    law = Model.from_formula(equation, list(fitted))
    return Case(
        mcu, dtype, tolerance, lambda *x: law.predict(np.transpose(x)), fitted, judged, equation, **more
    )


def inverse(forward, low, high):
    points = np.linspace(low, high, 400_001)
    return lambda x: np.interp(x, forward(points), points)


def type_k_millivolts(celsius):
    """The ITS-90 reference function from 0 to 1372 °C, from NIST Monograph 175."""
    series = [-1.7600413686e-2, 3.8921204975e-2, 1.8558770032e-5, -9.9457592874e-8, 3.1840945719e-10]
    series += [-5.6072844889e-13, 5.6075059059e-16, -3.2020720003e-19, 9.7151147152e-23, -1.2104721275e-26]
    bump = 0.1185976 * np.exp(-1.183432e-4 * (celsius - 126.9686) ** 2)
    return np.polynomial.polynomial.polyval(celsius, series) + bump


def pt100_ohms(celsius):
    """The Callendar-Van Dusen equation of IEC 60751."""
    cold = -4.183e-12 * (celsius - 100) * celsius**3 * (celsius < 0)
    return 100 * (1 + 3.9083e-3 * celsius - 5.775e-7 * celsius**2 + cold)


def cell_volts(percent):
    """A made-up open-circuit curve, with a lithium cell's knee and plateaus."""
    charge = percent / 100
    steps = 0.04 * np.tanh((charge - 0.2) / 0.08) + 0.05 * np.tanh((charge - 0.6) / 0.1)
    return 3.6 + 0.3 * charge + 0.2 * charge**4 - 0.5 * np.exp(-28 * charge) + steps


def steinhart_hart(ohms):
    return f"1/(1.129148e-3 + 2.34125e-4*log({ohms}) + 8.76741e-8*log({ohms})**3) - 273.15"


_NTC = steinhart_hart("10000*code/(4096 - code)")
_CODES = {"code": np.arange(1, 4096)}
_CELSIUS = Model.from_formula(_NTC).predict(grid(_CODES))
_CODES = {"code": _CODES["code"][(_CELSIUS >= -40) & (_CELSIUS <= 125)]}
_GAMMA = "(log(humidity/100) + 17.62*celsius/(243.12 + celsius))"
_DEW = f"243.12*{_GAMMA}/(17.62 - {_GAMMA})"
_AIR = {"celsius": np.linspace(-20, 60, 33), "humidity": np.linspace(5, 100, 39)}
_FINE_AIR = {"celsius": np.linspace(-20, 60, 401), "humidity": np.linspace(5, 100, 476)}
_SPARSE_CODES = {"code": np.append(_CODES["code"][::40], _CODES["code"][-1])}
_PT100, _TYPE_K, _CELL = (
    inverse(pt100_ohms, -210, 860),
    inverse(type_k_millivolts, -1, 1372),
    inverse(cell_volts, -1, 101),
)
_WET_BULB = (  # Stull, 2011
    "celsius*atan(0.151977*sqrt(humidity + 8.313659)) + atan(celsius + humidity) - atan(humidity - 1.676331)"
    " + 0.00391838*humidity**1.5*atan(0.023101*humidity) - 4.686035"
)

CASES = {
    "thermistor": closed(M0, "fixed", 0.05, _NTC, _CODES, _CODES, targets=(290, 214)),
    "dew point": closed(M4, "float32", 0.05, _DEW, _AIR, _FINE_AIR, targets=(410, 45)),
    "type K thermocouple": Case(
        M0, "fixed", 0.05, lambda microvolts: _TYPE_K(microvolts / 1000),
        {"microvolts": np.arange(0, 54_001, 40)}, {"microvolts": np.arange(54_001)}, None,
    ),
    "PT100": Case(
        M0, "fixed", 0.01, lambda code: _PT100(code * 430 / 32768),
        {"code": np.arange(1420, 29_741, 60)}, {"code": np.arange(1420, 29_741)}, None,
    ),
    "battery": Case(
        M0, "fixed", 0.25, lambda millivolts: _CELL(millivolts / 1000),
        {"millivolts": np.arange(3020, 4181, 4)}, {"millivolts": np.arange(3020, 4181)}, None,
    ),
    "altitude": closed(
        M0, "fixed", 0.1, "44330*(1 - (pascals/101325)**0.190263)",
        {"pascals": np.arange(30_000, 110_001, 200)}, {"pascals": np.arange(30_000, 110_001)},
    ),
    "noisy thermistor": closed(M0, "fixed", 0.1, _NTC, _SPARSE_CODES, _CODES, noise=0.03),
    "thermistor in floats": closed(M4, "float32", 0.05, _NTC, _CODES, _CODES),
    "dew point in integers": closed(M0, "fixed", 0.05, _DEW, _AIR, _FINE_AIR),
    "wet bulb": closed(
        M4, "float32", 0.1, _WET_BULB,
        {"celsius": np.linspace(0, 50, 21), "humidity": np.linspace(10, 99, 31)},
        {"celsius": np.linspace(0, 50, 201), "humidity": np.linspace(10, 99, 301)},
    ),
}  # fmt: skip
