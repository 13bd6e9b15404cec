"""Evolve formulas from data and turn them into C or Python."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from gpc.classifier import Classifier
    from gpc.codegen.errors import InputError
    from gpc.estimator import SymbolicClassifier, SymbolicRegressor
    from gpc.evaluator import Evaluator
    from gpc.joint import JointModel
    from gpc.loading import load
    from gpc.model import Model
    from gpc.population import Population

__all__ = [
    "Classifier",
    "Evaluator",
    "InputError",
    "JointModel",
    "Model",
    "Population",
    "SymbolicClassifier",
    "SymbolicRegressor",
    "load",
]

# Imported on first use: `gpc --help` must not wait for Numba, nor `predict` for scikit-learn.
_HOMES = {
    "Classifier": "gpc.classifier",
    "Evaluator": "gpc.evaluator",
    "InputError": "gpc.codegen.errors",
    "Model": "gpc.model",
    "Population": "gpc.population",
    "SymbolicClassifier": "gpc.estimator",
    "SymbolicRegressor": "gpc.estimator",
    "JointModel": "gpc.joint",
    "load": "gpc.loading",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'gpc' has no attribute {name!r}")
    return getattr(importlib.import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
