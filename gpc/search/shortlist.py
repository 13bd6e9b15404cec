"""Which of a search's many drafts are finished, and in what order."""

from collections.abc import Iterator
from itertools import batched

import numpy as np

from gpc.codegen.ir import Indexes, Programs, concatenate, section
from gpc.codegen.operators import ADD, CONSTANT, INPUT, MUL, SUB
from gpc.codegen.passes.dead_code import select
from gpc.codegen.passes.sizes import formula_sizes
from gpc.runtime.fitting import Effort
from gpc.search.breeding import UNSAFE
from gpc.search.finishing import Finisher
from gpc.search.front import Criteria, undominated

SPARE_NODES = 8  # simplifying often saves a few, so drafts a little beyond the limit get their chance
_MOST_SHRINKING = 3  # of an exact formula, when it is simplified
_POLYNOMIAL_OPCODES = (INPUT, CONSTANT, ADD, SUB, MUL)
_BRIEF, _BATCH = Effort(5, 1e-3), 8
_REFIT_GAIN = 1.2
_SHARE_OF_TIME = 0.25  # of what is left, for refitting drafts
_LIKELIEST = 6


def finish_drafts(drafts: Programs, finisher: Finisher, criteria: Criteria) -> Iterator[Programs]:
    """The first draft, then the likeliest, and the rest of their front while time lasts."""
    yield finisher.finished(first := section(drafts, 0, 1))
    baseline = float(finisher.losses(first)[0])
    drafts = _refitted(_hopeful(drafts, baseline, finisher, criteria), finisher)
    losses, risks = finisher.losses(drafts), np.where(criteria.rules.are_safe(drafts), 1.0, UNSAFE)
    prices, floored = _prices(drafts, criteria), np.maximum(losses, criteria.resolution)
    front = np.union1d(
        undominated(prices, floored), undominated(prices, floored * risks)
    )  # a doubt may be lifted
    front = front[np.argsort(prices[front], kind="stable")]
    likeliest = criteria.ranked(drafts, prices, losses, risks, baseline)
    safest = likeliest[risks[likeliest] == 1][:1]
    likeliest = likeliest[np.sort(np.unique(prices[likeliest], return_index=True)[1])][:_LIKELIEST]
    has_one = False
    for index in dict.fromkeys(
        [*likeliest[:1].tolist(), *safest.tolist(), *likeliest.tolist(), *front.tolist()]
    ):
        yield (formula := finisher.finished(section(drafts, index, index + 1)))
        has_one |= criteria.admits(formula) and risks[index] == 1
        if has_one and finisher.clock.has_run_out:
            return


def _hopeful(drafts: Programs, baseline: float, finisher: Finisher, criteria: Criteria) -> Programs:
    """Those that a refit might bring to the front, the likeliest first."""
    most, sizes = criteria.rules.max_size + SPARE_NODES, _sizes(drafts, criteria)
    drafts = select(
        drafts, np.flatnonzero((sizes <= _MOST_SHRINKING * most) & criteria.rules.are_allowed(drafts))
    )
    losses = finisher.losses(drafts)
    losses[(_sizes(drafts, criteria) > most) & ~finisher.are_nearly_exact(losses)] = np.inf
    order = np.lexsort((losses, _prices(drafts, criteria)))
    is_near = losses[order] <= _REFIT_GAIN * np.minimum.accumulate(losses[order])
    is_polynomial = np.logical_and.reduceat(
        np.isin(drafts.code["op"], _POLYNOMIAL_OPCODES), drafts.starts[:-1]
    )
    kept = order[
        (is_near | (finisher.are_nearly_exact(losses) | is_polynomial)[order]) & (losses[order] < np.inf)
    ]
    drafts = select(drafts, kept)
    return select(
        drafts, criteria.ranked(drafts, _prices(drafts, criteria), losses[kept], np.ones(len(kept)), baseline)
    )


def _refitted(drafts: Programs, finisher: Finisher) -> Programs:
    clock, count, parts = finisher.clock, len(drafts.outputs), list[Programs]()
    deadline = clock.elapsed + _SHARE_OF_TIME * (clock.limit - clock.elapsed)
    for batch in batched(range(count), _BATCH, strict=False):
        part = section(drafts, batch[0], batch[-1] + 1)
        parts.append(finisher.refitted(part, _BRIEF) if clock.elapsed < deadline else part)
    return concatenate(parts)


def _prices(drafts: Programs, criteria: Criteria) -> Indexes:
    return _sizes(drafts, criteria) + criteria.rules.surcharges(drafts)


def _sizes(drafts: Programs, criteria: Criteria) -> Indexes:
    return formula_sizes(criteria.rules.macros.with_calls(drafts))
