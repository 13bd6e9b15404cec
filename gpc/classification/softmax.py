"""Multinomial logistic regression under a Gaussian prior, with Laplace's approximation of its evidence."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from gpc.codegen.ir import Flags, Floats, Indexes

_OFFSET_VARIANCE = 400.0
_VARIANCES = (0.01, 1e4)  # the range for the prior of a standardised term's weight
_NEWTON_STEPS, _HALVINGS, _LEAST_NATS = 50, 30, 1e-3
_PRIOR_ROUNDS, _SETTLED = 12, 1.1
_ROWS_AT_ONCE = 1 << 16


class Problem(NamedTuple):
    features: Floats  # by row and term; the first term is 1, and the others are standardised
    places: Indexes  # each row's class
    counts: Floats  # how many rows each one stands for


def log_chances(scores: Floats) -> Floats:
    shifted = scores - scores.max(axis=1, keepdims=True)
    return np.asarray(shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True)))


@dataclass(frozen=True, eq=False)
class Softmax:
    """Each class's score is a weighted sum of terms. Costs are in nats."""

    problem: Problem
    mask: Flags  # by term and class: the weights that there are
    weights: Floats  # in that shape
    variance: float = 1.0  # of the prior

    @cached_property
    def log_chances(self) -> Floats:
        return log_chances(self.problem.features @ self.weights)

    @cached_property
    def misfit(self) -> float:
        return self._misfit_of(self.log_chances)

    @property
    def surprise(self) -> float:
        """The negative logarithm of the evidence."""
        volume = np.linalg.slogdet(self._slope_and_curvature[1])[1] - np.log(self._precisions).sum()
        return self._penalised + float(volume) / 2

    @property
    def misfit_when_left_out(self) -> float:
        """Of each row by a fit without it, which one Newton step approximates."""
        (_, places, counts), chances = self.problem, np.exp(self.log_chances)
        one = np.eye(chances.shape[1])
        curvatures = counts[:, None, None] * chances[:, :, None] * (one - chances[:, None, :])
        slopes, doubts = counts[:, None] * (chances - one[places]), self._score_covariances()
        shifts = doubts @ np.linalg.solve(one - curvatures @ doubts, slopes[:, :, None])
        return self._misfit_of(log_chances(self.log_chances + shifts[:, :, 0]))

    def costs_of_dropping(self) -> Floats:
        """For each weight, by the ratio of Savage and Dickey. Infinite for offsets and absent weights."""
        costs, doubts = np.full(self.mask.shape, np.inf), np.diag(self._covariance)
        costs[self.mask] = (self.weights[self.mask] ** 2 / doubts + np.log(doubts * self._precisions)) / 2
        costs[0] = np.inf
        return costs

    def without(self, dropped: Flags) -> Softmax:
        """The other weights make up for them, as far as the curvature can tell."""
        gone, old = dropped[self.mask], self.weights[self.mask]
        shift = self._covariance[:, gone] @ np.linalg.solve(self._covariance[np.ix_(gone, gone)], old[gone])
        mask = self.mask & ~dropped
        starts = (
            replace(each, mask=mask, weights=each.weights * mask) for each in (self._moved(-shift), self)
        )
        return min(starts, key=lambda each: each._penalised)

    def tuned(self) -> Softmax:
        """With the prior that the data favour, by MacKay's iteration."""
        fit = self.fitted()
        for _ in range(_PRIOR_ROUNDS if self.mask[1:].any() else 0):
            is_weight = np.nonzero(fit.mask)[0] > 0
            determined = (1 - np.diag(fit._covariance)[is_weight] / fit.variance).sum()
            variance = float(np.clip(np.square(fit.weights[1:]).sum() / max(determined, 1e-9), *_VARIANCES))
            if 1 / _SETTLED < variance / fit.variance < _SETTLED:
                break
            fit = replace(fit, variance=variance).fitted()
        return fit

    def fitted(self) -> Softmax:
        """By Newton's method."""
        fit = self
        for _ in range(_NEWTON_STEPS):
            slope, curvature = fit._slope_and_curvature
            step = -np.linalg.solve(curvature, slope)
            trials = (fit._moved(step / 2**halving) for halving in range(_HALVINGS))
            if -slope @ step < _LEAST_NATS:
                break
            if not (better := next((each for each in trials if each._penalised < fit._penalised), None)):
                break
            fit = better
        return fit

    def _misfit_of(self, logarithms: Floats) -> float:
        return float(-self.problem.counts @ logarithms[np.arange(len(logarithms)), self.problem.places])

    def _score_covariances(self) -> Floats:
        """By row, class and class."""
        terms, classes = np.nonzero(self.mask)
        features, belongs = self.problem.features[:, terms], classes == np.arange(self.mask.shape[1])[:, None]
        return np.stack(
            [(features[:, own] @ self._covariance[own] * features) @ belongs.T for own in belongs], 1
        )

    def _moved(self, step: Floats) -> Softmax:
        weights = self.weights.copy()
        weights[self.mask] += step
        return replace(self, weights=weights)

    @cached_property
    def _precisions(self) -> Floats:
        return 1 / np.where(np.nonzero(self.mask)[0] == 0, _OFFSET_VARIANCE, self.variance)

    @property
    def _penalised(self) -> float:
        return self.misfit + float(self._precisions @ self.weights[self.mask] ** 2) / 2

    @cached_property
    def _covariance(self) -> Floats:
        return np.linalg.inv(self._slope_and_curvature[1])

    @cached_property
    def _slope_and_curvature(self) -> tuple[Floats, Floats]:
        (features, places, counts), (terms, classes) = self.problem, np.nonzero(self.mask)
        slope, curvature = self._precisions * self.weights[self.mask], np.diag(self._precisions)
        for rows in (slice(first, first + _ROWS_AT_ONCE) for first in range(0, len(places), _ROWS_AT_ONCE)):
            part, chances = features[rows], np.exp(self.log_chances[rows])
            surprises = (chances - np.eye(chances.shape[1])[places[rows]]) * counts[rows, None]
            slope += (part.T @ surprises)[self.mask]
            weighed = part[:, terms] * np.sqrt(counts[rows, None])
            pulls = weighed * chances[:, classes]
            curvature -= pulls.T @ pulls
            for own in (classes == place for place in np.unique(classes)):
                curvature[np.ix_(own, own)] += pulls[:, own].T @ weighed[:, own]
        return slope, curvature
