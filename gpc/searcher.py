"""What the estimators have in common: scikit-learn's checks of their input, and running the search."""

import copy
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import fields, replace
from typing import Any, Self

from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted, validate_data

from gpc.codegen.errors import InputError
from gpc.codegen.ir import used_columns
from gpc.data.arrays import TrainingData, check_finite_rows, rows_for
from gpc.joint import JointModel, members_of
from gpc.search.checkpoint import open_checkpoint
from gpc.search.fit import admitted_starts, fit
from gpc.search.journal import Journal, Memory
from gpc.search.result import Result
from gpc.search.settings import Settings


class Searcher(BaseEstimator):  # type: ignore[misc]
    def _search(self, tables: Sequence[TrainingData]) -> list[Result[Any]]:
        parameters = self.get_params(deep=False)
        settings = Settings(
            **{each.name: parameters[each.name] for each in fields(Settings) if each.name in parameters}
        )
        settings.check()
        journal: Journal | None = open_checkpoint(self.checkpoint, self.resume)
        if self.warm_start:
            if journal or settings.classic:
                raise InputError(
                    "warm_start goes with neither a classic run nor a checkpoint, which has resume"
                )
            journal, settings = self._warmed(tables, settings)
        results = fit(tables, settings, journal=journal, scheduler=self.scheduler)
        self._memory = journal if self.warm_start else None
        if stop := results[0].stopped_by:
            warnings.warn(f"{stop.name} ended the search early; the model is the best so far.", stacklevel=3)
        return results

    def _warmed(self, tables: Sequence[TrainingData], settings: Settings) -> tuple[Memory, Settings]:
        memory = getattr(self, "_memory", None)
        same = replace(settings, start=memory and memory.subject["start"])
        if (
            memory
            and {*settings.starting_formulas()} <= {*same.starting_formulas()}
            and memory.suits(tables, same)
        ):
            return memory.renewed(), same
        if not hasattr(self, "model_"):
            return Memory(), settings
        models = self.model_ if isinstance(self.model_, JointModel) else [self.model_]
        formulas = [str(each) for model in models for member in model.front for each in members_of(member)]
        starts = admitted_starts(tables[0], settings, dict.fromkeys(formulas))
        return Memory(), replace(settings, start=[*settings.starting_formulas(), *starts])

    def _training_rows(self, X: Any, y: Any) -> Any:
        if y is None:
            raise InputError(f"{type(self).__name__} requires y to be passed, but the target y is None")
        with as_input_error():
            return validate_data(self, X, skip_check_array=_is_frame(X), ensure_all_finite=False)

    def _rows(self, X: Any) -> Any:
        check_is_fitted(self, "model_")
        if _is_frame(X) and hasattr(self, "feature_names_in_"):
            rows = rows_for(X, self.model_.inputs, used_columns(self.model_.program))
            check_finite_rows(rows, self.model_.inputs)
            return rows
        with as_input_error():
            return validate_data(self, X, reset=False)

    def __getstate__(self) -> dict[str, Any]:
        """A client cannot be copied, so its scheduler's address takes its place."""
        address = getattr(getattr(self.scheduler, "scheduler", None), "address", self.scheduler)
        return {**super().__getstate__(), "scheduler": address}

    def __sklearn_clone__(self) -> Self:
        clone: Self = BaseEstimator.__sklearn_clone__(copy.copy(self))
        return clone


def _is_frame(X: Any) -> bool:
    """gpc checks those itself, so that a message can name the column."""
    return hasattr(X, "columns")


@contextmanager
def as_input_error() -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise InputError(" ".join(str(error).split())) from None
