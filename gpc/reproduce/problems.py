"""The data of the published experiments."""

import numpy as np

from gpc.codegen.ir import Floats
from gpc.data.arrays import TrainingData

# Wolfer's yearly sunspot numbers, 1770 to 1869.
_SUNSPOTS = """
101 82 66 35 31 7 20 92 154 125 85 68 38 23 10 24 83 132 131 118 90 67 60 47 41 21 16 6 4 7 14 34 45 43 48 42
28 10 8 2 0 1 5 12 14 35 46 41 30 24 16 7 4 2 8 17 36 50 62 67 71 48 28 8 13 57 122 138 103 86 63 37 24 11 15
40 62 98 124 96 66 64 54 39 21 7 4 23 55 94 96 77 59 44 47 30 16 7 37 74
"""
_LAGS = "abcdefghij"


def sine() -> TrainingData:
    x = np.arange(63) / 10
    return _of_one_input("X1", x, np.sin(x))


def sequence() -> TrainingData:
    n = np.arange(1.0, 11)
    return _of_one_input("a", n, 4 * n**4 + 3 * n**3 + 2 * n**2 + n)


def quartic() -> TrainingData:
    x = np.array([2.81, 6, 7.043, 8, 10, 11.38, 12, 14, 15, 20])
    return _of_one_input("a", x, x**4 + x**3 + x**2 + x)


def damped_wave() -> TrainingData:
    x = np.linspace(0, 10, 101)
    sin, cos = np.sin(x), np.cos(x)
    return _of_one_input("x", x, x**3 * np.exp(-x) * cos * sin * (sin**2 * cos - 1))


def sunspots() -> TrainingData:
    """Each number from the ten before it."""
    windows = np.lib.stride_tricks.sliding_window_view(np.array(_SUNSPOTS.split(), float), len(_LAGS) + 1)
    return TrainingData(windows[:, :-1].copy(), windows[:, -1].copy(), None, tuple(_LAGS), None)


def _of_one_input(name: str, x: Floats, y: Floats) -> TrainingData:
    return TrainingData(x[:, None], y, None, (name,), None)
