import doctest
import importlib

import pytest


@pytest.mark.parametrize(
    "name",
    [
        "estimator",
        "evaluator",
        "joint",
        "model",
        "population",
        "genomes.karva",
        "genomes.listing",
        "genomes.prefix",
    ],
)
def test_the_examples_run(name):
    failed, attempted = doctest.testmod(importlib.import_module(f"gpc.{name}"))
    assert (failed, attempted > 0) == (0, True)
