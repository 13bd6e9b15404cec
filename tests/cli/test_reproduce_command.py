from pathlib import Path

import numpy as np
import pytest

from gpc.reproduce import estimates, problems, stroganoff, tinygp
from gpc.reproduce.study import Run


def measured(table):
    return {row["label"]: [each["value"] for each in row["measured"].values()] for row in table["rows"]}


def test_the_founder_effect_shows_in_a_few_runs(gpc):
    document = gpc("reproduce", "founder", "--runs", 12, "--json", "--plot", "founder.png").json()
    sweep, operators, founders, last = map(measured, document["tables"])
    assert sweep["0.05"][0] > 70 > 30 > max(sweep["0.002"] + sweep["0.5"] + operators["one-point at 1.0"])
    assert founders["1"][0] > 70
    assert founders["1"][1] == 0 < founders["50"][1]
    assert last["mutation"][1] < 0.7 * last["mutation"][0]
    assert last["recombination"][1] > 0.9 * last["recombination"][0]
    assert Path("founder.png").read_bytes().startswith(b"\x89PNG")


def test_threads_change_nothing_and_the_seed_does(gpc):
    outputs = [
        gpc("reproduce", "mep", "--runs", 4, *more).out for more in (["--n-jobs", 1], [], ["--seed", 1])
    ]
    assert outputs[0] == outputs[1] != outputs[2]
    assert "99, 80" in outputs[0]


@pytest.mark.parametrize("experiment", ["pipe", "stroganoff", "tinygp"])
def test_the_long_experiments_give_tables_and_plots(gpc, experiment, monkeypatch):
    for trial in stroganoff.STUDY.trials:
        monkeypatch.setitem(vars(trial), "parameters", {**trial.parameters, "generations": 5})
    monkeypatch.setitem(vars(tinygp.STUDY.trials[0]), "parameters", {"population": 50})
    document = gpc("reproduce", experiment, "--runs", 2, "--json", "--plot", "plot.svg").json()
    first = next(iter(document["tables"][0]["rows"][0]["measured"].values()))
    assert first["value"] > 0
    assert all(
        len(line) == len(chart["x"]) for chart in document["charts"] for line in chart["lines"].values()
    )
    assert "<svg" in Path("plot.svg").read_text()


def test_intervals_match_the_textbook():
    runs = [Run(number < 81, 0, 0, None) for number in range(263)]
    assert estimates.success(runs)[1:] == pytest.approx((25.53, 36.62), abs=0.01)  # Newcombe 1998
    assert estimates.mean([3, 4, 5]) == pytest.approx((4, 4 - 4.303 / 3**0.5, 4 + 4.303 / 3**0.5), abs=1e-3)
    assert estimates.mean([1, 2, 3]).low == 0
    assert estimates.median(range(1, 101)) == (50.5, 40, 61)


def test_the_sunspots_give_ninety_cases():
    data = problems.sunspots()
    assert data.X.shape == (90, 10)
    assert (data.X[0, 0], data.y[0], data.y[-1], np.sum(data.y == 0)) == (101, 85, 74, 1)


@pytest.mark.parametrize(
    ("arguments", "cause"), [(["koza"], "unknown experiment"), (["mep", "--runs", 0], "runs")]
)
def test_bad_requests_are_refused(refusal, arguments, cause):
    assert cause in refusal("reproduce", *arguments)
