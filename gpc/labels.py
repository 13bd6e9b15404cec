"""Which of a model's scores are shown, and how they are named and written."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import gpc
from gpc.codegen.names import is_formula

if TYPE_CHECKING:
    from gpc.classifier import Classifier
    from gpc.model import Model

# Each has scores and a front of its own.
type Fitted = Model | Classifier

ERROR_LABELS = {"rmse": "RMSE", "mae": "MAE", "max_error": "max error", "r2": "R²"}
CLASS_LABELS = {"log_loss": "log loss", "accuracy": "accuracy", "balanced_accuracy": "balanced accuracy"}
CODE_LABELS = {"flash": "bytes", "instructions": "instructions", "delivered_loss": "loss of the C"}
_LARGEST_WRITTEN_COUNT = 10**9


def loss_label(loss: object) -> str:
    return "RMSE" if loss == "mse" else "loss" if is_formula(loss) else f"{loss} loss"


def loss_score(model: Fitted) -> str:
    """The score by which a front is ordered."""
    return "log_loss" if isinstance(model, gpc.Classifier) else "loss"


def name_of_loss(model: Fitted) -> str:
    return CLASS_LABELS.get(loss_score(model)) or loss_label(model.settings.get("loss", "mse"))


def class_labels(model: Fitted) -> dict[str, str]:
    return {name: label for name, label in CLASS_LABELS.items() if name in model.scores}


def decision_rule(model: Classifier) -> str:
    subject = "The class" if model.target is None else f"The class of {model.target}"
    if len(model.classes) > 2:
        return f"{subject} is the one with the highest score."
    first, second = model.classes
    return f"{subject} is {second} where the log-odds are above zero, and otherwise {first}."


def error_labels(model: Model) -> dict[str, str]:
    """Those that the model has a score for. A loss that is one of the usual errors is not repeated."""
    is_usual = model.settings.get("loss", "mse") in ("mse", "mae", "max")
    labels = {**({} if is_usual else {"loss": name_of_loss(model)}), **ERROR_LABELS, "fitness": "fitness"}
    return {name: label for name, label in labels.items() if name in model.scores}


def is_priced(members: Sequence[Fitted]) -> bool:
    """Whether they were fitted for a chip."""
    return all(CODE_LABELS.keys() <= member.scores.keys() for member in members)


def front_labels(members: Sequence[Fitted]) -> dict[str, str]:
    """The columns that tell the members of a front apart."""
    if is_priced(members):
        return CODE_LABELS
    labels = {
        loss_score(members[0]): name_of_loss(members[0]),
        "r2": ERROR_LABELS["r2"],
        "accuracy": "accuracy",
    }
    return {name: label for name, label in labels.items() if any(name in each.scores for each in members)}


def written_score(scores: Mapping[str, float], name: str) -> str:
    if name not in scores:
        return ""
    if name in ("flash", "instructions", "rows"):
        return f"{scores[name]:,.0f}"
    return format(scores[name], ".6f" if name == "r2" and abs(scores[name]) <= 1 else ".5g")


def written_size(model: Fitted) -> str:
    """Shared values can make a size of hundreds of digits."""
    return f"{model.size:,}" if model.size <= _LARGEST_WRITTEN_COUNT else f"over {_LARGEST_WRITTEN_COUNT:,}"
