"""What a reproduction consists of: trials to run, and figures and charts that are made from their results."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from gpc.data.arrays import TrainingData
from gpc.search.history import History


@dataclass(frozen=True)
class Trial:
    """A classic algorithm on a problem, to be run with many seeds."""

    representation: str
    problem: Callable[[], TrainingData]
    parameters: Mapping[str, Any] = field(hash=False)
    operators: Sequence[str] | None = field(default=None, hash=False)
    stops_when_solved: bool = True


class Run(NamedTuple):
    is_solved: bool
    best_fitness: float
    r2: float  # of the best individual, where the study asks for it
    history: History


Results = Mapping[Trial, Sequence[Run]]


class Estimate(NamedTuple):
    """With its 95% confidence interval, whose ends are NaN if there are too few runs for one."""

    value: float
    low: float
    high: float


class Row(NamedTuple):
    label: str
    estimates: Sequence[Estimate]
    published: str = ""


class Table(NamedTuple):
    title: str
    columns: Sequence[str]  # one for each estimate of a row
    rows: Sequence[Row]
    published: str = ""  # what was found for the table as a whole


@dataclass(frozen=True)
class Chart:
    title: str
    x_label: str
    y_label: str
    x: Sequence[float] | Sequence[str]
    lines: Mapping[str, Sequence[Estimate]]
    marks: Mapping[str, Mapping[float, float]] = field(default_factory=dict)  # published values


class Findings(NamedTuple):
    tables: Sequence[Table]
    charts: Sequence[Chart]


class Study(NamedTuple):
    trials: Sequence[Trial]
    runs: int  # of each trial, unless the user says otherwise
    findings: Callable[[Results], Findings]
    needs_r2: bool = False
