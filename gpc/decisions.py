"""From scores to classes and probabilities. Exported code follows the same rules.

Scores have a column for each class, or else only one: the log-odds of the second of two.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from gpc.codegen.ir import Floats


def winners(scores: NDArray[Any]) -> NDArray[np.intp]:
    """The first of the highest scores wins. NaN loses to every number."""
    scores = _for_each_class(scores)
    return np.asarray(np.argmax(scores == np.fmax.reduce(scores, axis=1, keepdims=True), axis=1))


def leads_over(scores: Floats, places: NDArray[Any]) -> Floats:
    """On each row that another class wins, by how much."""
    gaps = -_below_the_highest(scores)[np.arange(len(places)), places]
    return np.asarray(np.fmin(gaps, np.inf)[winners(scores) != places])


def margins(scores: Floats) -> Floats:
    """By how much the winner of each row beats the next best."""
    return np.asarray(-np.sort(_below_the_highest(scores), axis=1)[:, -2])


def probabilities(scores: NDArray[Any]) -> NDArray[Any]:
    """A NaN score makes them all NaN."""
    shares = np.exp(_below_the_highest(scores))
    return np.asarray(shares / shares.sum(axis=1, keepdims=True))


def confusion(places: NDArray[Any], predicted: NDArray[Any], count: int, weights: Floats | None) -> Floats:
    """A row for each true class, and a column for each predicted one."""
    return np.bincount(places * count + predicted, weights, count**2).reshape(count, count).astype(float)


def measured(scores: Floats, places: NDArray[Any], weights: Floats | None) -> dict[str, float]:
    """Balanced accuracy is the mean recall of the classes that occur. A NaN score is an infinite loss."""
    gaps = _below_the_highest(scores)
    losses = np.log(np.exp(gaps).sum(axis=1)) - gaps[np.arange(len(places)), places]
    losses = np.where(weights is None or weights > 0, np.fmin(losses, np.inf), 0)
    table = confusion(places, winners(scores), gaps.shape[1], weights)
    hits, totals = table.diagonal(), table.sum(axis=1)
    return {
        "log_loss": float(np.average(losses, weights=weights)),
        "accuracy": hits.sum() / totals.sum(),
        "balanced_accuracy": (hits[totals > 0] / totals[totals > 0]).mean(),
        "rows": len(places),
    }


def _for_each_class(scores: NDArray[Any]) -> NDArray[Any]:
    return np.hstack([np.zeros_like(scores), scores]) if scores.shape[1] == 1 else scores


def _below_the_highest(scores: NDArray[Any]) -> NDArray[Any]:
    """Equal infinities are no distance apart."""
    highest = (scores := _for_each_class(scores)).max(axis=1, keepdims=True)
    with np.errstate(invalid="ignore", over="ignore"):
        return np.where(scores == highest, 0, scores - highest)
