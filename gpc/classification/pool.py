"""The terms from which a classifier is put together: the inputs, and the parts of evolved formulas."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from gpc.classification.terms import centred_input, terms_of
from gpc.codegen.ir import Flags, Floats, Indexes, Programs, concatenate, used_columns
from gpc.codegen.macros import Macros
from gpc.codegen.parser import parse
from gpc.codegen.passes.hashing import canonical_hashes
from gpc.codegen.passes.inlining import inline
from gpc.codegen.passes.sizes import formula_sizes
from gpc.codegen.simplify import simplify_around
from gpc.data.arrays import TrainingData
from gpc.runtime import interpreter
from gpc.runtime.dataset import mean_and_deviation
from gpc.search.units import centre_of

_MOST_INPUTS = 64  # of those that tell the most on their own
_PROBE_ROWS = 256
_LEAST_VARIATION = 1e-9  # of a term's mean


class Pool:
    """The first term is 1. The others vary over the sample, and are standardised by it."""

    def __init__(self, sample: TrainingData, macros: Macros) -> None:
        self.sample, self.terms, self._places = sample, [parse("1", ())], dict[int, int]()
        self.macros, self._moments = macros, [(0.0, 1.0)]
        self.inputs = [self._place(self._input(column)) for column in self._telling_columns().tolist()]

    def add_terms_of(self, formula: Programs) -> list[int]:
        """Returns their places."""
        rows = self.sample.X[:: max(1, len(self.sample.X) // _PROBE_ROWS)]
        terms = terms_of(
            self.macros.with_calls(simplify_around(self.macros, formula, interpreter.evaluate, rows))
        )
        terms = (inline(term, self.macros).programs for term in terms)
        return [self._place(self._input(int(used_columns(t)[0])) if len(t.code) == 1 else t) for t in terms]

    @cached_property
    def programs(self) -> Programs:
        return concatenate(self.terms)

    @property
    def is_input(self) -> Flags:
        inputs = [self._input(column) for column in used_columns(self.programs).tolist()]
        return np.isin(canonical_hashes(self.programs), canonical_hashes(concatenate(inputs)))

    @property
    def sizes(self) -> Indexes:
        return formula_sizes(self.macros.with_calls(self.programs))

    def features(self, X: Floats, places: Sequence[int]) -> Floats:
        features = np.empty((len(X), len(places)))
        for column, place in zip(features.T, places, strict=True):
            mean, deviation = self._moments[place]
            column[:] = (interpreter.evaluate(self.terms[place], X)[0] - mean) / deviation
        return features

    def unstandardised(self, weights: Floats, places: Sequence[int]) -> Floats:
        """The weights, by term and class, of these terms as they are."""
        means, deviations = np.array(self._moments)[places].T
        plain: Floats = weights / deviations[:, None]
        plain[0] -= means @ plain
        return plain

    def _input(self, column: int) -> Programs:
        values = self.sample.X[:, column]
        return centred_input(column, centre_of(float(values.min()), float(values.max())))

    def _place(self, term: Programs) -> int:
        """That of the first term, for one that is as good as constant or is not finite."""
        if (key := int(canonical_hashes(term)[0])) not in self._places:
            values = interpreter.evaluate(term, self.sample.X)[0]
            if not np.isfinite(values).all():
                return 0
            mean, deviation = mean_and_deviation(values, np.full(len(values), 1 / len(values)))
            if deviation <= _LEAST_VARIATION * abs(mean):
                return 0
            self._places[key] = len(self.terms)
            self.terms.append(term)
            self._moments.append((mean, deviation))
        return self._places[key]

    def _telling_columns(self) -> Indexes:
        """By the share of an input's variance that lies between the classes."""
        X = self.sample.X - self.sample.X[0]
        X /= np.maximum(np.abs(X).max(axis=0), np.finfo(float).tiny)
        X -= X.mean(axis=0)
        groups = (X[self.sample.y == place] for place in np.unique(self.sample.y))
        between = sum(len(group) * group.mean(axis=0) ** 2 for group in groups)
        shares = between / np.maximum(np.square(X).sum(axis=0), np.finfo(float).tiny)
        return np.sort(np.argsort(-shares, kind="stable")[:_MOST_INPUTS])
