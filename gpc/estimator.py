"""The search as a scikit-learn estimator."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from numpy.typing import NDArray
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from gpc.codegen.errors import InputError
from gpc.codegen.ir import used_columns
from gpc.data.arrays import check_finite_rows, data_by_target, rows_for
from gpc.joint import joined
from gpc.search.fit import fit, for_each_target
from gpc.search.settings import Settings


class SymbolicRegressor(RegressorMixin, BaseEstimator):  # type: ignore[misc]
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

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> SymbolicRegressor:
        """A data frame's column names become the names in the formula."""
        if y is None:
            raise InputError("SymbolicRegressor requires y to be passed, but the target y is None")
        with _as_input_error():
            X = validate_data(self, X, skip_check_array=_is_frame(X), ensure_all_finite=False)
        tables = data_by_target(X, y, sample_weight)
        settings = for_each_target(Settings(**self.get_params(deep=False)), tables)
        results = [fit(data, settings) for data in tables]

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
        check_is_fitted(self)
        if _is_frame(X) and hasattr(self, "feature_names_in_"):
            X = rows_for(X, self.model_.inputs, used_columns(self.model_.program))
            check_finite_rows(X, self.model_.inputs)
        else:
            with _as_input_error():
                X = validate_data(self, X, reset=False)
        return self.model_.predict(X, backend=self.backend)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags


def _is_frame(X: Any) -> bool:
    """gpc checks those itself, so that a message can name the column."""
    return hasattr(X, "columns")


@contextmanager
def _as_input_error() -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise InputError(" ".join(str(error).split())) from None
