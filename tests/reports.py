"""Models and rows for the tests of the report, its plots and the notebook."""

from dataclasses import replace

import numpy as np

from gpc import Model
from gpc.data.arrays import TrainingData

INPUTS = ("a", "spare", "b")
HISTORY = {"evaluations": (100, 4000, 90_000), "best_loss": (2.0, 0.5, 0.25), "best_size": (3, 9, 7)}


def scored(formula, inputs=INPUTS, **scores):
    return replace(
        Model.from_formula(formula, inputs), target="y", ranges=[(1, 4)] * len(inputs), scores=scores
    )


def law():
    """The middle one of a front of three."""
    losses = {"4.5": 1.75, "3*a/b + 1": 0.25, "3*a/b + exp(spare/100)": 0.125}
    front = [scored(formula, loss=loss, rmse=loss, rows=60) for formula, loss in losses.items()]
    return replace(front[1], front=front, history=HISTORY)


def priced_law():
    """As if fitted for a chip, on which the larger formula is the cheaper."""
    front = [
        scored("a*a + 2*b", loss=0.5, flash=40, instructions=10, delivered_loss=0.75),
        scored("exp(a)", loss=0.125, flash=300, instructions=50, delivered_loss=0.25),
    ]
    return replace(front[1], front=front)


def rows(count=60, inputs=INPUTS):
    """y = 3*first/last + 1, exactly."""
    X = np.random.default_rng(0).uniform(1, 4, (count, len(inputs)))
    return TrainingData(X, 3 * X[:, 0] / X[:, -1] + 1, None, tuple(inputs), "y")


def with_names(names, target):
    """The sum of the inputs, which is the second on its front."""
    plain = [f"x{column}" for column in range(len(names))]
    front = [
        replace(scored(formula, plain, loss=loss), inputs=names, target=target)
        for formula, loss in [("x0", 2), (" + ".join(plain), 1)]
    ]
    return replace(front[1], front=front)
