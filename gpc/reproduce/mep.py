"""Oltean and Dumitrescu's comparison of MEP with GEP on the quartic polynomial."""

from collections.abc import Mapping
from typing import Any

from gpc.reproduce.estimates import success
from gpc.reproduce.founder import NO_VARIATION
from gpc.reproduce.problems import quartic
from gpc.reproduce.study import Chart, Findings, Results, Row, Study, Table, Trial

_COMMON = {"generations": 50, "constants": 0, "precision": 0.01}
_CROSSOVER, _MUTATIONS = 0.7, 2
_USUAL_GENES, _USUAL_POPULATION = 17, 30
_GENES = (3, 5, 7, 9, 13, 17, 21, 27, 33)
_POPULATIONS = (10, 20, 30, 40, 50, 70, 100)
_PUBLISHED: dict[str, dict[float, float]] = {"MEP": {30: 99, 50: 98}, "GEP": {30: 80, 50: 90}}
_PUBLISHED_CUTS = {"one": 94, "two": 96, "uniform": 95}


def _symbols(genes: int) -> int:
    """The first gene is one symbol, and the others three."""
    return 3 * genes - 2


def _mep(genes: int, population: int, cuts: str = "one") -> Trial:
    loop = {"loop": "generational", "subpopulations": 1, "population": population, "genes": genes}
    variation = {"cuts": cuts, "crossover": _CROSSOVER, "mutation": 0, "mutated_genes": _MUTATIONS}
    return Trial("mep", quartic, _COMMON | loop | variation)


def _gep(genes: int, population: int) -> Trial:
    """One gene with as many symbols as MEP's chromosome."""
    shape = {"genes": 1, "head": _symbols(genes) // 2, "population": population}
    variation = {"one_point": _CROSSOVER, "mutation": _MUTATIONS / _symbols(genes)}
    return Trial("gep", quartic, {**_COMMON, **shape, **NO_VARIATION, **variation})


_SYSTEMS = {"MEP": _mep, "GEP": _gep}
_BY_LENGTH = {name: [make(genes, _USUAL_POPULATION) for genes in _GENES] for name, make in _SYSTEMS.items()}
_BY_POPULATION = {
    name: [make(_USUAL_GENES, count) for count in _POPULATIONS] for name, make in _SYSTEMS.items()
}
_BY_CUTS = {cuts: _mep(20, _USUAL_POPULATION, cuts) for cuts in _PUBLISHED_CUTS}


def _findings(results: Results) -> Findings:
    lengths = [_symbols(genes) for genes in _GENES]
    by_length, by_population = (
        {name: [success(results[trial]) for trial in trials] for name, trials in sweep.items()}
        for sweep in (_BY_LENGTH, _BY_POPULATION)
    )
    charts = [
        Chart(f"By length, at population {_USUAL_POPULATION}", "symbols", "success, %", lengths, by_length),
        Chart(
            f"By population, with {_symbols(_USUAL_GENES)} symbols",
            "population",
            "success, %",
            _POPULATIONS,
            by_population,
            _PUBLISHED,
        ),
    ]
    cuts = [
        Row(kind, [success(results[trial])], f"{_PUBLISHED_CUTS[kind]}") for kind, trial in _BY_CUTS.items()
    ]
    return Findings(
        [*map(_as_table, charts), Table("MEP with 20 genes, by cuts", ["success, %"], cuts)], charts
    )


def _as_table(chart: Chart) -> Table:
    marks: list[Mapping[Any, float]] = list(chart.marks.values())
    rows = [
        Row(str(x), estimates, ", ".join(f"{each[x]}" for each in marks if x in each))
        for x, *estimates in zip(chart.x, *chart.lines.values(), strict=True)
    ]
    return Table(chart.title, [f"{name}, %" for name in chart.lines], rows)


STUDY = Study(
    [
        *(trial for sweep in (_BY_LENGTH, _BY_POPULATION) for trials in sweep.values() for trial in trials),
        *_BY_CUTS.values(),
    ],
    runs=100,
    findings=_findings,
)
