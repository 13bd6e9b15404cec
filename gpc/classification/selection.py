"""Which terms each class's score gets. Candidates come from dropping weights, starting from full models."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gpc.classification.softmax import Problem, Softmax
from gpc.classification.terms import NODES_AROUND_A_TERM
from gpc.codegen.ir import Flags, Floats, Indexes
from gpc.search.clock import Clock
from gpc.search.front import front_around

_DROPPED_SHARE, _DROPPED_SHARE_WHILE_TOO_LARGE = 0.08, 0.2  # of the weights, in one step
_TERM_SHARE, _SUBSET_SHARE = 0.75, 0.25  # of the nats that name the evolved terms, and the choice among all
_EVIDENCE_SHARE = 0.25  # Laplace makes too little of it where the classes are separable
_HOPELESS_NATS = 30.0  # behind the best candidate; a path that falls so far need not be followed


class Candidate(NamedTuple):
    fit: Softmax
    size: int
    cost: float  # in nats


@dataclass(frozen=True)
class Selection:
    """The arrays are by term, as are the problem's features."""

    problem: Problem
    sizes: Indexes
    nats: Floats  # to describe an evolved term
    is_input: Flags
    input_count: int  # of the table, of which these may be a part
    max_size: int  # of one class's score
    clock: Clock

    def front(self, starts: Sequence[Flags]) -> tuple[list[Candidate], Candidate]:
        """The front, smallest first, and the likeliest candidate. The first start is followed to its end."""
        candidates = list(self._path(starts[0], math.inf))
        for start in starts[1:]:
            if not self.clock.has_run_out:
                candidates += self._path(start, min(each.cost for each in candidates))
        chosen = int(np.argmin([each.cost for each in candidates]))
        sizes, misfits = [each.size for each in candidates], [each.fit.misfit for each in candidates]
        places = front_around(chosen, np.array(sizes), np.array(misfits))
        return [candidates[place] for place in places], candidates[chosen]

    def _path(self, mask: Flags, least_cost: float) -> Iterator[Candidate]:
        fit, last_cost = Softmax(self.problem, mask, np.zeros(mask.shape)).tuned(), math.inf
        while True:
            sizes = 1 + (self.sizes[1:] + NODES_AROUND_A_TERM) @ fit.mask[1:]
            is_too_large = sizes > self.max_size
            if not is_too_large.any():
                cost = self._cost(fit)
                yield Candidate(fit, int(sizes[fit.mask[0]].sum()), cost)
                if not fit.mask[1:].any() or cost > max(last_cost, least_cost + _HOPELESS_NATS):
                    return
                last_cost = cost
            fit = fit.without(self._weakest(fit, is_too_large)).tuned()

    def _weakest(self, fit: Softmax, is_too_large: Flags) -> Flags:
        """At most one weight of a term, since only their differences matter."""
        costs = fit.costs_of_dropping() - (self.nats * (fit.mask.sum(axis=1) == 1))[:, None]
        share = _DROPPED_SHARE
        if is_too_large.any():
            costs, share = np.where(is_too_large, costs, np.inf), _DROPPED_SHARE_WHILE_TOO_LARGE
        least = costs.min(axis=1)
        count = min(math.ceil(share * np.isfinite(costs).sum()), int(np.isfinite(least).sum()))
        terms, dropped = np.argsort(least, kind="stable")[:count], np.zeros_like(fit.mask)
        dropped[terms, costs[terms].argmin(axis=1)] = True
        return dropped

    def _cost(self, fit: Softmax) -> float:
        """Evidence alone gives up accuracy for brevity, and leaving rows out alone keeps idle inputs."""
        is_used = fit.mask[1:].any(axis=1)
        return (
            _EVIDENCE_SHARE * fit.surprise
            + (1 - _EVIDENCE_SHARE) * fit.misfit_when_left_out
            + _TERM_SHARE * float(self.nats[1:] @ is_used)
            + _SUBSET_SHARE * self._subset_nats(is_used, int(fit.mask[1:].sum()), fit.mask.shape[1])
        )

    def _subset_nats(self, is_used: Flags, weights: int, class_count: int) -> float:
        """To take all inputs, or all of a term's weights, needs no choosing and so costs nothing."""
        inputs, places = int((is_used & self.is_input[1:]).sum()), int(is_used.sum()) * (class_count - 1)
        return math.log(math.comb(self.input_count, inputs) * math.comb(places, min(weights, places)))
