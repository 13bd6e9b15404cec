import base64
import gzip
import itertools
import json
import os
import random
import resource
import signal
import subprocess
import sys
import time
from compression import zstd
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import gpc
from gpc import InputError, SymbolicClassifier, SymbolicRegressor
from gpc.search import budget, checkpoint, history
from gpc.search.supervision import Supervisor

X = np.random.default_rng(0).uniform(1, 3, (100, 3))
SMOOTH = (
    X[:, 0] * X[:, 1] / np.sqrt(1 + X[:, 2] ** 3 + np.log(1 + X[:, 1] / X[:, 0]))
)  # which calls for views
NOISY = SMOOTH + np.random.default_rng(1).normal(0, 0.2, len(X))
WIDE = np.random.default_rng(2).uniform(1, 3, (100, 20))
BIG = np.random.default_rng(3).uniform(0, 1, (20_000, 2))
FIXTURE = Path(__file__).parent / "fixtures" / "checkpoint-1.gz"


@pytest.fixture
def saves(monkeypatch):
    """Everything that is written to a checkpoint, after each of many short epochs."""
    contents, write = [], checkpoint.write_atomically
    monkeypatch.setattr(budget, "_EPOCH_SECONDS", (0.03, 0.2))
    monkeypatch.setattr(checkpoint, "_LEAST_SECONDS", 0)
    monkeypatch.setattr(checkpoint, "_SHARE_OF_TIME", np.inf)
    monkeypatch.setattr(
        checkpoint, "write_atomically", lambda path, content: (contents.append(content), write(path, content))
    )
    return contents


def brief(kind=SymbolicRegressor, **options):
    return kind(**{"max_evaluations": 3000, "max_size": 20, "random_state": 0, "n_jobs": 1, **options})


@pytest.mark.parametrize(
    ("rows", "y", "options"),
    [
        (X, SMOOTH, {"max_evaluations": 12_000}),
        (X, NOISY, {"loss": "abs(error)**1.5", "define": "inv(a) = 1/a"}),
        (WIDE, WIDE[:, 3] * np.sin(WIDE[:, 7] * WIDE[:, 9]), {"max_evaluations": 8000}),
        (BIG, BIG[:, 0] + 1000 * np.maximum(BIG[:, 1] - 0.9999, 0), {"max_evaluations": 1500}),
        (X, np.column_stack([NOISY, NOISY**2]), {}),
        (X, np.digitize(NOISY, [1, 2]), {"kind": SymbolicClassifier, "max_evaluations": 6000}),
        (X[:, :2], X[:, 0] / X[:, 1] ** 0.3, {"mcu": "cortex-m4f", "tolerance": 0.05}),
        *((X, NOISY, {"representation": name, "max_evaluations": 15_000}) for name in ("mep", "gep", "pipe")),
        (X, NOISY, {"representation": "stroganoff", "max_size": 100}),
    ],
    ids=["views", "loss", "wide", "big", "targets", "classes", "chip", "mep", "gep", "pipe", "stroganoff"],
)
def test_a_run_that_resumes_from_a_save_ends_as_if_uninterrupted(tmp_path, saves, rows, y, options):
    whole = brief(checkpoint=(path := tmp_path / "run"), **options).fit(rows, y)
    assert len(saves) >= 3
    path.write_bytes(saves[len(saves) * 2 // 3 - 1])
    count = len(saves)
    resumed = brief(checkpoint=path, resume=True, **options | {"n_jobs": 2, "random_state": None}).fit(
        rows, y
    )
    assert (resumed.model_, resumed.evaluations_) == (whole.model_, whole.evaluations_)
    assert len(saves) - count < count


def test_a_checkpoint_does_not_change_the_model_and_a_larger_budget_goes_on(tmp_path):
    first = brief(checkpoint=tmp_path / "run").fit(X, NOISY)
    assert first.model_ == brief().fit(X, NOISY).model_
    more = brief(checkpoint=tmp_path / "run", resume=True, max_evaluations=4000).fit(X, NOISY)
    assert more.evaluations_ == 4000
    assert more.history_[: len(first.history_)].tolist() == first.history_.tolist()


def test_a_checkpoint_of_version_1_opens(tmp_path):
    (path := tmp_path / "run").write_bytes(FIXTURE.read_bytes())
    rows = np.arange(1.0, 41).reshape(-1, 2) % 7 + 1
    resumed = brief(checkpoint=path, resume=True, max_evaluations=1).fit(
        rows, rows[:, 0] ** 2 / (rows[:, 1] + 1)
    )
    assert resumed.evaluations_ > 500
    assert resumed.model_.scores["rmse"] < 1e-3


def test_what_cannot_be_resumed_is_refused_and_left_alone(tmp_path):
    brief(checkpoint=(path := tmp_path / "run"), max_evaluations=100).fit(X, NOISY)
    sound = path.read_bytes()
    newer = gzip.compress(gzip.decompress(sound).replace(b'"version": 1', b'"version": 2'))
    for content, y, options, cause in [
        (sound, NOISY, {"resume": False}, "exists"),
        (sound, np.r_[NOISY[:-1], 0], {}, "other data"),
        (sound, NOISY, {"max_size": 21}, "max_size=20, not 21"),
        (sound, NOISY, {"random_state": 5}, "random_state=0, not 5"),
        (sound[:-9], NOISY, {}, "damaged"),
        (sound[:999] + bytes([sound[999] ^ 4]) + sound[1000:], NOISY, {}, "damaged"),
        (b"a,b\n1,2\n", NOISY, {}, "not a gpc checkpoint"),
        (b"", NOISY, {}, "damaged"),
        (newer, NOISY, {}, "version 2"),
    ]:
        path.write_bytes(content)
        with pytest.raises(InputError, match=cause):
            brief(checkpoint=path, **{"resume": True, **options}).fit(X, y)
        assert path.read_bytes() == content


def places_in(node):
    for key, child in (
        node.items() if isinstance(node, dict) else enumerate(node) if isinstance(node, list) else ()
    ):
        yield node, key
        yield from places_in(child)


def spoil(document, generator):
    places = list(places_in(document["searches"]))
    arrays = [(node, key) for node, key in places if key == "base64" and node[key]]
    node, key = generator.choice(generator.choice([places, arrays, arrays]))
    if key == "base64" and node[key]:
        content = bytearray(zstd.decompress(base64.b64decode(node[key])) or b"0")
        for _ in range(generator.choice([1, 30])):
            content[generator.randrange(len(content))] = generator.choice([0, 1, 7, 127, 255])
        node[key] = base64.b64encode(zstd.compress(content)).decode()
    else:
        node[key] = generator.choice([None, -1, 10**30, "x", [], {}, [[]], float("nan"), 0, 2.5])


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("representation", ["tree", "mep", "gep", "pipe"])
def test_a_forged_checkpoint_gives_a_model_or_a_clear_error(tmp_path, saves, representation):
    regressor = brief(
        representation=representation, max_size=12, checkpoint=(path := tmp_path / "run"), resume=True
    )
    regressor.set_params(max_evaluations=400).fit(X, NOISY).set_params(max_evaluations=450)
    generator, sound, refusals = random.Random(0), gzip.decompress(saves[-1]), []
    for _ in range(int(os.environ.get("GPC_FUZZ_ROUNDS", 12))):
        spoil(document := json.loads(sound), generator)
        path.write_bytes(gzip.compress(json.dumps(document).encode(), 1))
        try:
            assert np.isfinite(regressor.fit(X, NOISY).predict(X)).all()
        except InputError as error:
            refusals.append(str(error))
    assert refusals
    assert all("cannot resume" in each for each in refusals)


def test_a_warm_start_goes_on_and_takes_its_front_to_other_rows():
    regressor = brief(warm_start=True).fit(X, NOISY)
    first = regressor.history_
    regressor.fit(X, NOISY)
    assert regressor.evaluations_ == 6000
    assert regressor.history_[: len(first)].tolist() == first.tolist()
    before = regressor.front_[-1].scores["rmse"]
    regressor.set_params(max_evaluations=1).fit(X[1:], NOISY[1:])
    assert regressor.front_[-1].scores["rmse"] < 1.02 * before


def test_a_long_history_is_thinned_evenly():
    records = np.zeros(100_001, history.GENERATION)
    records["generation"] = np.arange(len(records))
    kept = history.thinned(np.concatenate([history.thinned(records[:30_000]), records[30_000:]]))[
        "generation"
    ]
    assert kept.tolist() == [*range(0, 100_000, 64), 100_000]


@pytest.mark.parametrize("options", [{}, {"classic": True, "max_size": 58}])
def test_an_interrupt_in_python_keeps_the_best_model(options, monkeypatch, request):
    before = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, before))
    report, calls = Supervisor.report, itertools.count()

    def report_and_interrupt(*arguments):
        report(*arguments)
        if next(calls) == 10:
            signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr(Supervisor, "report", report_and_interrupt)
    with pytest.warns(UserWarning, match="SIGINT ended the search"):
        regressor = brief(time_limit=20, max_evaluations=None, **options).fit(X, NOISY)
    assert regressor.score(X, NOISY) > 0.5
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


def start_fit(folder, *arguments, **options):
    np.savetxt(folder / "data.csv", np.column_stack([X, NOISY]), delimiter=",", header="a,b,c,y", comments="")
    command = [sys.executable, "-m", "gpc", "fit", "data.csv", "--seed", "0", "--max-size", "20", *arguments]
    return subprocess.Popen(
        command, cwd=folder, text=True, stdout=subprocess.PIPE, stderr=subprocess.PIPE, **options
    )


def test_sigterm_saves_the_model_and_says_so(tmp_path):
    with start_fit(tmp_path, "--time-limit", "1000") as process:
        next(line for line in process.stderr if "formulas tried" in line)
        process.terminate()
        _, err = process.communicate()
    assert process.returncode == 143
    assert "SIGTERM ended the search early" in err
    assert gpc.load(tmp_path / "model.json").scores["r2"] > 0.5


def test_a_killed_command_resumes_to_the_same_model(tmp_path):
    arguments = "--max-evaluations", "12000", "--checkpoint", "run", "--resume", "-o", "model.json"
    with start_fit(tmp_path, *arguments) as process:
        while not (tmp_path / "run").exists() and process.poll() is None:
            time.sleep(0.005)
        process.kill()
    assert not (tmp_path / "model.json").exists()
    with start_fit(tmp_path, *arguments, "--n-jobs", "1") as process:
        assert "Resuming from run" in process.communicate()[1]
    whole = brief(max_evaluations=12_000).fit(pd.DataFrame(X, columns=["a", "b", "c"]), NOISY)
    assert gpc.load(tmp_path / "model.json").to_ir() == whole.model_.to_ir()


def test_on_a_full_disk_the_search_goes_on_and_prints_its_formula(tmp_path):
    def without_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (200, 200))

    brief().fit(X, NOISY)  # so that the command need not compile
    with start_fit(
        tmp_path, "--max-evaluations", "500", "--checkpoint", "run", preexec_fn=without_room
    ) as process:
        out, err = process.communicate()
    assert (process.returncode, sorted(os.listdir(tmp_path))) == (2, ["data.csv"])
    assert "The search goes on" in err
    assert "y = " in out
