import os
import pickle
import signal

import dask
import numpy as np
import pytest
from distributed import Client, LocalCluster
from sklearn.base import clone

import gpc
from gpc import InputError, SymbolicClassifier, SymbolicRegressor
from gpc.cli.main import main
from gpc.search import cluster
from gpc.search.supervision import Supervisor

X = np.random.default_rng(0).uniform(1, 3, (200, 3))
LAW = 2.5 * X[:, 0] / X[:, 1]
NOISY = LAW + np.sin(3 * X[:, 2]) + np.random.default_rng(1).normal(0, 0.1, len(X))


@pytest.fixture(scope="module")
def client():
    SymbolicRegressor(max_evaluations=500).fit(X, NOISY)  # so that the workers do not both compile
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    impatient = dask.config.set({"distributed.comm.timeouts.connect": "3s"})  # with a worker that has died
    with impatient, LocalCluster(**options) as local, Client(local, set_as_default=False) as client:
        yield client


def on(client, kind=SymbolicRegressor, **options):
    return kind(**{"scheduler": client, "random_state": 0, "max_size": 20, **options})


def test_an_exact_law_ends_the_search_on_every_island(client):
    regressor = on(client, max_evaluations=10**9).fit(X, LAW)
    assert str(regressor.model_) == "2.5*x0/x1"
    assert (
        pickle.loads(pickle.dumps(regressor)).scheduler
        == clone(regressor).scheduler
        == client.scheduler.address
    )


def test_the_command_takes_an_address_and_resumes_without_the_cluster(client, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    np.savetxt("data.csv", np.column_stack([X, NOISY]), delimiter=",", header="a,b,c,y", comments="")
    common = ["fit", "data.csv", "--checkpoint", "run", "--resume", "--max-evaluations"]
    assert main([*common, "3001", "--scheduler", client.scheduler.address, "-o", "first.json"]) == 0
    assert "Tried 3,001 formulas" in capsys.readouterr().err
    assert main([*common, "3100", "-o", "second.json"]) == 0
    assert "Tried 3,100 formulas" in capsys.readouterr().err
    first, second = (gpc.load(name).history["best_loss"][-1] for name in ("first.json", "second.json"))
    assert second <= first < 0.5


def test_classes_are_searched_there_too(client):
    assert on(client, SymbolicClassifier, max_evaluations=1000).fit(X, LAW > 2.5).score(X, LAW > 2.5) > 0.98


def test_a_worker_is_killed_in_mid_run(client, monkeypatch):
    victim, report, losses = next(iter(client.run(os.getpid).values())), Supervisor.report, []

    def report_and_kill(supervisor, progress):
        losses.append(progress().loss)
        if len(losses) == 2:
            os.kill(victim, signal.SIGKILL)
        report(supervisor, progress)

    monkeypatch.setattr(Supervisor, "report", report_and_kill)
    monkeypatch.setattr(cluster, "_EPOCH_SECONDS", (0.05, 0.05))
    regressor = on(client, max_evaluations=8000).fit(X, NOISY)
    assert len(losses) > 3
    assert regressor.evaluations_ == 8000
    assert losses == sorted(losses, reverse=True)
    assert regressor.front_[-1].scores["rmse"] < 1.05 * losses[-1]


@pytest.mark.parametrize(
    ("options", "cause"), [({"scheduler": 5}, "an address"), ({"scheduler": "x", "classic": True}, "classic")]
)
def test_what_cannot_run_on_a_cluster_is_refused(options, cause):
    with pytest.raises(InputError, match=cause):
        SymbolicRegressor(**options).fit(X, LAW)
