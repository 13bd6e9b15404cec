"""From fitted weights to the formulas that are delivered."""

from collections.abc import Sequence

import numpy as np

from gpc.classification.softmax import log_chances
from gpc.classification.terms import weighted_sum
from gpc.codegen.builder import Builder
from gpc.codegen.floats import FLOAT64
from gpc.codegen.ir import Floats, Programs, instructions
from gpc.codegen.operators import SUB
from gpc.codegen.passes.dead_code import eliminate_dead_code
from gpc.codegen.passes.inlining import reinline
from gpc.codegen.simplify import simplify_around
from gpc.runtime import interpreter
from gpc.runtime.dataset import Dataset
from gpc.runtime.losses import logistic_loss
from gpc.search.rules import Rules
from gpc.search.shortening import shorten_constants

_ROUNDING_SHARE = 1e-3  # of the entropy of the probabilities: how far shortening may move them
_PROBE_ROWS = 256


def score_formulas(terms: Sequence[Programs], weights: Floats, X: Floats, rules: Rules) -> list[Programs]:
    """`weights` are by term and class, and the first term is 1. Two classes get one formula."""
    weights = _sparsest(weights)
    formulas = [
        weighted_sum([terms[place] for place in places.tolist()], own[places], float(own[0]))
        for own in weights.T
        for places in [np.flatnonzero(own[1:]) + 1]
    ]
    scores = np.column_stack([interpreter.evaluate(formula, X)[0] for formula in formulas])
    places = range(len(formulas) == 2, len(formulas))
    return [_tidied(formulas[place], place, scores, X, rules) for place in places]


def _sparsest(weights: Floats) -> Floats:
    """Only differences between the classes matter, so a term that all have can be taken from one."""
    is_everywhere = (weights != 0).all(axis=1)
    medians = np.quantile(weights, 0.5, axis=1, method="lower")
    return np.asarray(weights - (medians * is_everywhere)[:, None])


def _tidied(formula: Programs, place: int, scores: Floats, X: Floats, rules: Rules) -> Programs:
    """Its constants are shortened against the class's own probabilities, given the others' scores."""
    others = np.logaddexp.reduce(np.delete(scores, place, axis=1), axis=1)
    chances = np.exp(log_chances(scores)[:, place])
    data = Dataset(np.column_stack([X, others]), chances, None, logistic_loss(chances), FLOAT64)
    builder = Builder()
    score = builder.include(instructions(formula), int(formula.outputs[0]))
    log_odds = builder.finish(builder.apply(SUB, score, builder.input(X.shape[1])))
    inlined = reinline(log_odds, rules.macros)
    shortened = shorten_constants(inlined.programs, data, rules.backend, _ROUNDING_SHARE, inlined.free)
    formula = eliminate_dead_code(
        shortened._replace(outputs=shortened.code["left"][shortened.outputs].astype(np.int64))
    )
    return simplify_around(rules.macros, formula, interpreter.evaluate, X[:: max(1, len(X) // _PROBE_ROWS)])
