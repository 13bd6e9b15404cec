"""The search as scikit-learn estimators."""

import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import assert_all_finite, column_or_1d

from gpc.codegen.errors import InputError
from gpc.data.arrays import data_by_target, target_name, training_data
from gpc.files import FilePath
from gpc.joint import joined
from gpc.search.settings import Settings
from gpc.searcher import Searcher, as_input_error


class SymbolicRegressor(RegressorMixin, Searcher):  # type: ignore[misc]
    """Finds a small formula that predicts `y` from the columns of `X`.

    Parameters
    ----------
    representation : "tree", "mep", "gep", "stroganoff", "pipe", or a class of your own (see `gpc.extend`)
    classic : run that representation's published algorithm, with no additions
    parameters : the representation's own, such as {"head": 7, "genes": 3}
    operators : names such as ["add", "mul", "sqrt"]
        By default + - * /, square, sqrt, exp, log, sin, cos, tanh and constant powers. Any formula may
        also be multiplied by a constant and have one added.
    define : further operators as formulas, such as ["hypot(a, b) = sqrt(a**2 + b**2)"]
        A definition may also stand among the `operators`.
    loss : "mse", "mae", "huber", "max", "relative", or a formula of `prediction`, `target` and `error`
    huber_delta : the error at which "huber" turns from square to linear
        By default a tenth of the target's spread
    max_size : the most nodes in a printed formula
    costs : what operators count for when formulas are compared by size, such as {"div": 2, "sin": 5}
    nesting : how many of some operators may lie inside one another, such as {"sin cos": 1, "exp": 2}
    start : a formula to begin from, or a list of them
    tolerance : stop at this loss, and choose the smallest formula that reaches it
        In the target's units (RMSE for "mse"), or a fraction for "relative".
    mcu : "cortex-m0plus" or "cortex-m4f", to choose the model whose code costs least on that chip
    dtype : "float32", "float64" or "fixed": the number format in which the tolerance must be met
    max_evaluations : how many formulas to try; by default about ten seconds' worth
    time_limit : seconds; replaces the default budget, and makes the result vary from run to run
    fit_iterations : Levenberg-Marquardt steps for a promising formula; 0 turns fitting off
    backend : "auto", "interpreter", "vm" or "jit"
    n_jobs : threads; by default every core. The result does not depend on it.
    random_state : a whole number
    warm_start : a further `fit` goes on with a new budget; with other rows or options, from the last front
    checkpoint : a file in which the search is saved every few seconds
    resume : go on from that file, if it exists
    scheduler : a `distributed.Client` or its scheduler's address, to run islands on a Dask cluster

    Attributes
    ----------
    model_ : the chosen `Model`. If `y` has several columns it is a `JointModel`, and `front_`, `history_`,
        `genome_` and `tables_` are lists with an entry for each.
    front_ : the best `Model` of each size, smallest first
    evaluations_ : how many formulas were tried
    tolerance_reached_ : whether the model is within the tolerance, if there is one. A miss also warns.
    history_ : a record for each generation, with its best and mean fitness and size, and its diversity
    genome_ : after a classic run, the best individual in the notation of its literature
    tables_ : after PIPE, its probability tables by their path from the root

    Examples
    --------
    >>> import numpy as np
    >>> X = np.random.default_rng(0).uniform(1, 2, (100, 2))
    >>> print(SymbolicRegressor(random_state=0).fit(X, 2.5 * X[:, 0] / X[:, 1]).model_)
    2.5*x0/x1
    """

    def __init__(
        self,
        *,
        representation: str | Callable[..., Any] = Settings.representation,
        classic: bool = Settings.classic,
        parameters: Mapping[str, Any] | str | None = Settings.parameters,
        operators: Sequence[str] | None = Settings.operators,
        define: Sequence[str] | str | None = Settings.define,
        loss: str = Settings.loss,
        huber_delta: float | None = Settings.huber_delta,
        max_size: int = Settings.max_size,
        costs: Mapping[str, int] | str | None = Settings.costs,
        nesting: Mapping[str, int] | str | None = Settings.nesting,
        start: Sequence[str] | str | None = Settings.start,
        tolerance: float | None = Settings.tolerance,
        mcu: str | None = Settings.mcu,
        dtype: str | None = Settings.dtype,
        max_evaluations: int | None = Settings.max_evaluations,
        time_limit: float | None = Settings.time_limit,
        fit_iterations: int = Settings.fit_iterations,
        backend: str = Settings.backend,
        n_jobs: int | None = Settings.n_jobs,
        random_state: int | None = Settings.random_state,
        warm_start: bool = False,
        checkpoint: FilePath | None = None,
        resume: bool = False,
        scheduler: Any = None,
    ) -> None:
        self.representation = representation
        self.classic = classic
        self.parameters = parameters
        self.operators = operators
        self.define = define
        self.loss = loss
        self.huber_delta = huber_delta
        self.max_size = max_size
        self.costs = costs
        self.nesting = nesting
        self.start = start
        self.tolerance = tolerance
        self.mcu = mcu
        self.dtype = dtype
        self.max_evaluations = max_evaluations
        self.time_limit = time_limit
        self.fit_iterations = fit_iterations
        self.backend = backend
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.warm_start = warm_start
        self.checkpoint = checkpoint
        self.resume = resume
        self.scheduler = scheduler

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> SymbolicRegressor:
        """A data frame's column names become the names in the formula."""
        results = self._search(data_by_target(self._training_rows(X, y), y, sample_weight))

        def gathered(values: Iterable[Any]) -> Any:
            return list(values) if len(results) > 1 else next(iter(values))

        self.model_ = joined([result.model for result in results])
        self.evaluations_ = sum(result.evaluations for result in results)
        self.front_ = gathered(result.model.front for result in results)
        self.history_ = gathered(result.history for result in results)
        self.genome_ = gathered(result.genome for result in results)
        self.tables_ = gathered(result.tables for result in results)
        misses = [result for result in results if result.tolerance_reached is False]
        self.tolerance_reached_ = None if self.tolerance is None else not misses
        for result in misses:
            warnings.warn(result.shortfall, stacklevel=2)
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        """A data frame's columns are matched by name. Unlike the model's own `predict`, it refuses NaN."""
        rows = self._rows(X)
        return self.model_.predict(rows, backend=self.backend)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags


class SymbolicClassifier(ClassifierMixin, Searcher):  # type: ignore[misc]
    """Finds small formulas that tell the classes in `y` apart: the log-odds, or a score for each class.

    The parameters mean what they do for `SymbolicRegressor`. `max_size` holds for each class's formula.

    Attributes
    ----------
    model_ : the chosen `Classifier`
    front_ : the best `Classifier` of each size, smallest first
    classes_ : the labels, sorted
    evaluations_ : how many formulas were tried

    Examples
    --------
    >>> X = np.random.default_rng(0).uniform(-1, 1, (400, 2))
    >>> y = np.where(X[:, 0] * X[:, 1] > 0, "same", "opposite")
    >>> SymbolicClassifier(random_state=0).fit(X, y).predict([[0.5, -0.5]]).tolist()
    ['opposite']
    """

    def __init__(
        self,
        *,
        representation: str | Callable[..., Any] = Settings.representation,
        parameters: Mapping[str, Any] | str | None = Settings.parameters,
        operators: Sequence[str] | None = Settings.operators,
        define: Sequence[str] | str | None = Settings.define,
        max_size: int = Settings.max_size,
        costs: Mapping[str, int] | str | None = Settings.costs,
        nesting: Mapping[str, int] | str | None = Settings.nesting,
        start: Sequence[str] | str | None = Settings.start,
        max_evaluations: int | None = Settings.max_evaluations,
        time_limit: float | None = Settings.time_limit,
        backend: str = Settings.backend,
        n_jobs: int | None = Settings.n_jobs,
        random_state: int | None = Settings.random_state,
        warm_start: bool = False,
        checkpoint: FilePath | None = None,
        resume: bool = False,
        scheduler: Any = None,
    ) -> None:
        self.representation = representation
        self.parameters = parameters
        self.operators = operators
        self.define = define
        self.max_size = max_size
        self.costs = costs
        self.nesting = nesting
        self.start = start
        self.max_evaluations = max_evaluations
        self.time_limit = time_limit
        self.backend = backend
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.warm_start = warm_start
        self.checkpoint = checkpoint
        self.resume = resume
        self.scheduler = scheduler

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> SymbolicClassifier:
        """A data frame's column names become the names in the formulas."""
        X = self._training_rows(X, y)
        with as_input_error():
            labels = column_or_1d(y, warn=True)
            if labels.dtype == object and len({isinstance(label, str) for label in labels}) > 1:
                raise InputError("y mixes text with other values; is a label missing?")
            assert_all_finite(labels, input_name="y")
            check_classification_targets(labels)
        self.classes_, places = np.unique(labels, return_inverse=True)
        data = training_data(X, places, sample_weight)
        data = replace(data, target=target_name(y), classes=tuple(self.classes_.tolist()))
        (result,) = self._search([data])
        self.model_, self.front_, self.evaluations_ = result.model, result.model.front, result.evaluations
        return self

    def decision_function(self, X: Any) -> NDArray[Any]:
        """The log-odds of the second class, if there are two. Otherwise a score for each class."""
        rows = self._rows(X)
        return np.asarray(self.model_.decision_function(rows, backend=self.backend))

    def predict_proba(self, X: Any) -> NDArray[Any]:
        rows = self._rows(X)
        return np.asarray(self.model_.predict_proba(rows, backend=self.backend))

    def predict(self, X: Any) -> NDArray[Any]:
        rows = self._rows(X)
        return np.asarray(self.model_.predict(rows, backend=self.backend), self.classes_.dtype)
