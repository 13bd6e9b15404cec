"""The charts that need no rows: the front, and the course of the search."""

from collections.abc import Sequence

import numpy as np

from gpc.cli.summary import is_chosen
from gpc.codegen.errors import InputError
from gpc.codegen.ir import Floats
from gpc.codegen.routines.prices import BYTES_PER_INSTRUCTION, Cost
from gpc.labels import Fitted, is_priced, loss_score, name_of_loss
from gpc.model import Model
from gpc.report.chart import Axis, Chart, Mark

_COST_LABEL = f"cost (bytes + {BYTES_PER_INSTRUCTION:g} per instruction)"
_LARGEST_DRAWN_SIZE = 10**300


def has_front(members: Sequence[Fitted]) -> bool:
    return is_priced(members) or all(loss_score(member) in member.scores for member in members)


def front_chart(members: Sequence[Fitted], chosen: Fitted) -> Chart:
    """Error against size, or against the cost of the code if they were fitted for a chip."""
    if not has_front(members):
        raise InputError("the model has no scores, so it has no front to plot; fit or refit it")
    if is_priced(members):
        labels = _COST_LABEL, f"{name_of_loss(chosen)} of the C"
        costs = [Cost(each.scores["flash"], each.scores["instructions"]).total for each in members]
        losses = [each.scores["delivered_loss"] for each in members]
    else:
        labels = "size (nodes)", name_of_loss(chosen)
        costs = [float(min(each.size, _LARGEST_DRAWN_SIZE)) for each in members]
        losses = [each.scores[loss_score(each)] for each in members]
    across = Axis.around(labels[0], costs, may_be_log=is_priced(members), is_whole=True)
    up = Axis.around(labels[1], losses, may_be_log=True)
    x, y = across.placed(costs), up.placed(losses)
    order, is_it = np.argsort(x, kind="stable"), np.array([is_chosen(each, chosen) for each in members])
    marks = [Mark("guide", *_steps(x[order], y[order])), Mark("members", x, y)]
    return Chart("The front", across, up, [*marks, Mark("chosen", x[is_it], y[is_it])])


def has_history(model: Model) -> bool:
    return bool(model.history.get("evaluations"))


def history_charts(model: Model) -> list[Chart]:
    if not has_history(model):
        raise InputError("the model has no history; only the default search records one")
    evaluations, losses, sizes = (model.history[name] for name in ("evaluations", "best_loss", "best_size"))
    across = Axis.around("evaluations", evaluations, may_be_log=True, is_whole=True)
    return [
        _course("Best loss", across, evaluations, Axis.around(name_of_loss(model), losses, True), losses),
        _course("Its size", across, evaluations, Axis.around("size (nodes)", sizes, is_whole=True), sizes),
    ]


def _course(title: str, across: Axis, x: Sequence[float], up: Axis, y: Sequence[float]) -> Chart:
    points = across.placed(x), up.placed(y)
    return Chart(title, across, up, [Mark("curve", *_steps(*points)), Mark("rows", *points)])


def _steps(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """A line that keeps each height until the next point."""
    return np.repeat(x, 2)[1:], np.repeat(y, 2)[:-1]
