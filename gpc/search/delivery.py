"""From a search's drafts to the model: finish, judge, choose and score them."""

import math
from dataclasses import dataclass, replace

from gpc.codegen.builder import Builder
from gpc.codegen.floats import FLOAT64
from gpc.codegen.ir import Programs, concatenate
from gpc.model import Model
from gpc.runtime.dataset import Dataset
from gpc.search.clock import Clock
from gpc.search.finishing import Finisher
from gpc.search.front import Contender, Criteria
from gpc.search.judge import Judge
from gpc.search.sampling import CONFIRMING_ROWS, Sample
from gpc.search.scores import Scorer
from gpc.search.shortlist import finish_drafts
from gpc.search.task import Task

_SLACKS = (5e-5, 5e-4)  # the least and the most by which shortening may raise the loss
_DRAFTS_SHARE = 0.4  # of the time that is left, where each pass over the rows counts


@dataclass(frozen=True)
class Delivery:
    task: Task
    sample: Sample
    judge: Judge
    scorer: Scorer
    clock: Clock

    def best_of(self, drafts: Programs) -> Model:
        """Of a very long table, only the chosen formula is fitted to every row. All are scored on them."""
        builder, judge, clock = Builder(), self.judge, self.clock
        mean = builder.finish(builder.constant(judge.everything.mean))
        criteria = judge.criteria(max(self.scorer.resolution, self.task.exact_loss))
        finisher, is_long = self.finisher(), judge.everything.row_count > CONFIRMING_ROWS
        if is_long:
            rows, seconds = self.sample.enlarged(), _DRAFTS_SHARE * (clock.limit - clock.elapsed)
            confirming = Dataset(rows.X, rows.y, rows.weights, self.task.loss, FLOAT64)
            finisher = replace(finisher, everything=confirming, clock=Clock(clock.timeline, seconds))
        contenders = judge.contenders(
            finish_drafts(concatenate([mean, drafts]), finisher, criteria), criteria
        )
        chosen = judge.choose(contenders, criteria)
        if is_long and chosen.loss > criteria.resolution and not (clock.has_run_out or clock.is_stopped):
            contenders.append(chosen := self._on_all_rows(chosen, criteria))
        model = self.model(chosen.formula, proved_finite=chosen.is_proved)
        front = [
            model if each is chosen else self.model(each.formula, proved_finite=each.is_proved)
            for each in criteria.front(contenders, chosen)
            if each is chosen or not (is_long and clock.has_run_out)
        ]
        return replace(model, front=tuple(front))

    def finisher(self) -> Finisher:
        task, everything = self.task, self.judge.everything
        return Finisher(
            everything if self.sample.is_whole else task.data,
            everything,
            self.judge.backend,
            self.clock,
            task.settings.fit_iterations > 0,
            self._slack(),
            task.precision,
            task.exact_loss if task.loss.typical else task.precision,
            task.settings.macros(),
        )

    def model(self, formula: Programs, **more_scores: float) -> Model:
        data, scores = self.judge.data, self.scorer.scores(formula) | more_scores
        ranges, settings = self.judge.box[0].tolist(), self.task.settings.recorded()
        return Model(formula, data.inputs, data.target, ranges, scores, settings, (), data.whole_inputs)

    def _on_all_rows(self, chosen: Contender, criteria: Criteria) -> Contender:
        refitted = self.judge.contender(self.finisher().finished(chosen.formula), criteria)
        is_no_worse = refitted.price <= chosen.price and refitted.risk <= chosen.risk
        return refitted if is_no_worse and refitted.loss <= chosen.loss < math.inf else chosen

    def _slack(self) -> float:
        """About the uncertainty that noise leaves in the fit, unless there is a tolerance to keep."""
        least, most = _SLACKS
        return least if self.task.settings.tolerance else min(max(2 / len(self.judge.data.y), least), most)
