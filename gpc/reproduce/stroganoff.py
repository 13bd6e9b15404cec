"""Ferreira's three STROGANOFF systems on the sunspots."""

from gpc.reproduce.estimates import course, generations_of, mean, median
from gpc.reproduce.problems import sunspots
from gpc.reproduce.study import Chart, Findings, Results, Row, Study, Table, Trial

_ONE_GENE: dict[str, object] = {"genes": 1, "head": 21, "constants": 120}
_SYSTEMS: dict[str, tuple[dict[str, object], str]] = {
    "enhanced multigenic": ({}, "first"),
    "enhanced": (_ONE_GENE, "second"),
    "original": (_ONE_GENE | {"polynomials": "F9"}, "third"),
}
_FITTED = {name: Trial("stroganoff", sunspots, parameters) for name, (parameters, _) in _SYSTEMS.items()}
_UNIT = {
    f"{name}, unit coefficients": Trial(
        "stroganoff", sunspots, {**trial.parameters, "unit_coefficients": True}
    )
    for name, trial in _FITTED.items()
}


def _findings(results: Results) -> Findings:
    rows = [
        Row(
            name,
            [mean(run.best_fitness for run in results[trial]), median(run.r2 for run in results[trial])],
            _SYSTEMS[name][1] if name in _SYSTEMS else "does badly",
        )
        for name, trial in (_FITTED | _UNIT).items()
    ]
    charts = [
        Chart(
            title,
            "generation",
            "best fitness",
            generations_of(results[next(iter(trials.values()))])[1:],  # the first would flatten the rest
            {name: course(results[trial], "best_fitness")[1:] for name, trial in trials.items()},
        )
        for title, trials in (("Evolved coefficients", _FITTED), ("Unit coefficients", _UNIT))
    ]
    return Findings(
        [Table("The best of a run; fitness is at most 90,000", ["mean fitness", "median R2"], rows)], charts
    )


STUDY = Study([*_FITTED.values(), *_UNIT.values()], runs=100, findings=_findings, needs_r2=True)
