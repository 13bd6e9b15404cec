"""Exported C on this machine."""

import ctypes
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gpc.runtime.chips.toolchain import DRIVER, Sources, build_library


class Host:
    def __init__(self, sources: Sources, folder: Path) -> None:
        prototype = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_int)
        self._driver = prototype((DRIVER, ctypes.CDLL(str(build_library(sources, folder)))))
        self._shape = sources.result_shape

    def run(self, passed: NDArray[Any]) -> NDArray[Any]:
        rows, results = np.ascontiguousarray(passed), np.empty((len(passed), *self._shape), passed.dtype)
        self._driver(rows.ctypes.data, results.ctypes.data, len(rows))
        return results
