import json
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest

from gpc import Model
from gpc.cli.main import main


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)


@pytest.fixture(autouse=True)
def _folder_with_data_and_a_model(tmp_path, monkeypatch):
    """data.csv holds y = 3*a/b + 1, and law.json is a model of it with a front of three."""
    monkeypatch.chdir(tmp_path)
    rows = np.random.default_rng(0).uniform(1, 4, (60, 3)).tolist()
    lines = [f"{a},{spare},{b},{3 * a / b + 1}" for a, spare, b in rows]
    Path("data.csv").write_text("\n".join(["a,spare,b,y", *lines]) + "\n")
    front = [
        replace(
            Model.from_formula(formula, ["a", "spare", "b"]),
            target="y",
            ranges=[(1, 4)] * 3,
            scores={"loss": error, "rmse": error, "mae": error, "max_error": error, "r2": 0.5, "rows": 60},
            settings={"loss": "mse"},
        )
        for formula, error in [("4.5", 1.75), ("3*a/b + 1", 0.25), ("3*a/b + exp(spare/100)", 0.125)]
    ]
    replace(front[1], front=front).save("law.json")


@pytest.fixture
def gpc(capsys):
    def run(*arguments):
        return Outcome(main([str(argument) for argument in arguments]), *capsys.readouterr())

    return run


@pytest.fixture
def refusal(gpc):
    """The one line with which a command refuses, having changed no file."""

    def files():
        return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}

    def run(*arguments):
        before = files()
        status, out, err = gpc(*arguments)
        assert (status, out, err.count("\n")) == (2, "", 1), err
        assert files() == before
        return err

    return run
