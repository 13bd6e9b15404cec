"""Ferreira's founder-effect experiment."""

from collections.abc import Mapping
from typing import Any

from gpc.reproduce.estimates import course, generations_of, mean, success
from gpc.reproduce.problems import sequence
from gpc.reproduce.study import Chart, Findings, Results, Row, Study, Table, Trial

_RECOMBINATIONS = ("two_point", "one_point", "gene_recombination")
NO_VARIATION = dict.fromkeys(
    (
        "mutation",
        "inversion",
        "is_transposition",
        "ris_transposition",
        "gene_transposition",
        *_RECOMBINATIONS,
    ),
    0,
)
_BASE = NO_VARIATION | {
    "population": 50,
    "generations": 100,
    "genes": 6,
    "head": 6,
    "constants": 0,
    "error": "relative",
    "selection_range": 20,
    "precision": 0,
}
MUTATION = _BASE | {"mutation": 0.05}
_MIX = _BASE | dict.fromkeys(_RECOMBINATIONS, 0.8)
_REGIMES = {"mutation": MUTATION, "recombination": _MIX}
_RATES = (0.002, 0.005, 0.01, 0.02, 0.03, 0.05, 0.07, 0.1, 0.15, 0.2, 0.3, 0.5)
_FOUNDERS = (1, 2, 5, 10, 25, 50)


def _trial(parameters: Mapping[str, Any], stops_when_solved: bool = True) -> Trial:
    return Trial("gep", sequence, parameters, stops_when_solved=stops_when_solved)


_SWEEP = {rate: _trial(_BASE | {"mutation": rate}) for rate in _RATES}
_OPERATORS = {
    "mutation at 0.05": (_SWEEP[0.05], "the best"),
    "two-point at 1.0": (_trial(_BASE | {"two_point": 1}), "very poor"),
    "one-point at 1.0": (_trial(_BASE | {"one_point": 1}), "poorer"),
    "gene recombination at 1.0": (_trial(_BASE | {"gene_recombination": 1}), "the poorest"),
    "all three at 0.8": (_trial(_MIX), "a little better than each"),
}
_FOUNDED = {
    name: [_trial(regime | {"founders": count}) for count in _FOUNDERS] for name, regime in _REGIMES.items()
}
_DYNAMICS = {name: _trial(regime, stops_when_solved=False) for name, regime in _REGIMES.items()}


def _findings(results: Results) -> Findings:
    sweep = [success(results[trial]) for trial in _SWEEP.values()]
    founded = {name: [success(results[trial]) for trial in trials] for name, trials in _FOUNDED.items()}
    tables = [
        Table(
            "Mutation alone, by rate",
            ["success, %"],
            [Row(str(rate), [estimate]) for rate, estimate in zip(_RATES, sweep, strict=True)],
            "a peak near 0.05",
        ),
        Table(
            "Mutation against recombination",
            ["success, %"],
            [
                Row(label, [success(results[trial])], verdict)
                for label, (trial, verdict) in _OPERATORS.items()
            ],
        ),
        Table(
            "Success by the number of founders",
            [f"{name}, %" for name in founded],
            [
                Row(str(count), estimates)
                for count, *estimates in zip(_FOUNDERS, *founded.values(), strict=True)
            ],
            "under mutation it does not depend on their number; under recombination it rises from 0",
        ),
        _last_generation(results),
    ]
    charts = [
        Chart("Mutation alone", "mutation rate", "success, %", _RATES, {"measured": sweep}),
        Chart("The founder effect", "founders", "success, %", _FOUNDERS, founded),
        *(_dynamics(name, results) for name in _DYNAMICS),
    ]
    return Findings(tables, charts)


def _last_generation(results: Results) -> Table:
    fields = ("best_fitness", "mean_fitness", "diversity")
    rows = [
        Row(name, [mean(run.history[field][-1] for run in results[trial]) for field in fields])
        for name, trial in _DYNAMICS.items()
    ]
    verdict = "the mean stays far below the best under mutation, and meets it under recombination"
    return Table("The last generation", [field.replace("_", " ") for field in fields], rows, verdict)


def _dynamics(name: str, results: Results) -> Chart:
    runs = results[_DYNAMICS[name]]
    lines = {"best": course(runs, "best_fitness"), "mean": course(runs, "mean_fitness")}
    lines["mean, in the first run"] = course(runs[:1], "mean_fitness")
    return Chart(f"Under {name}", "generation", "fitness", generations_of(runs), lines)


STUDY = Study(
    list(
        dict.fromkeys(
            [
                *_SWEEP.values(),
                *(trial for trial, _ in _OPERATORS.values()),
                *(trial for trials in _FOUNDED.values() for trial in trials),
                *_DYNAMICS.values(),
            ]
        )
    ),
    runs=100,
    findings=_findings,
)
