"""What a fit delivers."""

from signal import Signals
from typing import NamedTuple

from gpc.classifier import Classifier
from gpc.genomes import Genome
from gpc.model import Model
from gpc.representations.pipe import Table
from gpc.search.history import History


class Result[Found: Model | Classifier = Model](NamedTuple):
    model: Found
    evaluations: int
    history: History
    genome: Genome | None  # of a classic run's best individual
    tables: dict[tuple[int, ...], Table] | None  # PIPE's
    seconds: float = 0.0
    stopped_by: Signals | None = None

    @property
    def tolerance_reached(self) -> bool | None:
        tolerance, scores = self.model.settings.get("tolerance"), self.model.scores
        return None if tolerance is None else bool(scores.get("meets_tolerance", scores["loss"] <= tolerance))

    @property
    def shortfall(self) -> str:
        tolerance, scores = self.model.settings["tolerance"], self.model.scores
        cause = f"the closest model has a loss of {scores['loss']:.5g}. Try a longer search or a larger size."
        if scores["loss"] <= tolerance < scores.get("loss_between_rows", 0):
            cause = f"between the rows the loss may reach {scores['loss_between_rows']:.5g}. Add rows."
        elif scores["loss"] <= tolerance:
            cause = (
                f"the formula's loss is {scores['loss']:.5g}, but its code adds too much. Try another dtype."
            )
        return f"The tolerance of {tolerance:g} was not reached: {cause}"
