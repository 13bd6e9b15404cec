"""TinyGP on sin(x), as in A Field Guide to Genetic Programming."""

from gpc.reproduce.estimates import course, generations_of, mean
from gpc.reproduce.problems import sine
from gpc.reproduce.study import Chart, Findings, Results, Row, Study, Table, Trial

_TRIAL = Trial("tree", sine, {}, stops_when_solved=False)
_SHOWN = (0, 1, 10, 25, 50, 75, 99)
_PUBLISHED = {0: "mean size 11"}


def _findings(results: Results) -> Findings:
    runs, fields = results[_TRIAL], ("best_fitness", "mean_size")
    rows = [
        Row(
            str(generation),
            [mean(run.history[field][generation] for run in runs) for field in fields],
            _PUBLISHED.get(generation, ""),
        )
        for generation in _SHOWN
    ]
    sizes = {"mean": course(runs, "mean_size"), "of the best": course(runs, "best_size")}
    charts = [
        Chart(
            "Fitness",
            "generation",
            "summed error",
            generations_of(runs),
            {"best": course(runs, "best_fitness")},
        ),
        Chart("Size", "generation", "nodes", generations_of(runs), sizes),
    ]
    return Findings([Table("By generation", ["best fitness", "mean size"], rows, "programs bloat")], charts)


STUDY = Study([_TRIAL], runs=4, findings=_findings)
