import runpy
import subprocess
import sys
from pathlib import Path

import pytest

SAMPLES = Path(__file__).parent.parent / "samples"


def test_the_demo_checks_the_compiled_c(tmp_path):
    command = [sys.executable, SAMPLES / "demo.py", "--max-evaluations", "5000"]
    out = subprocess.check_output(command, cwd=tmp_path, text=True)
    assert "period_s = " in out
    assert "agrees with gpc predict on 200 rows" in out


def test_the_python_example_finds_its_law(capsys):
    regressor = runpy.run_path(SAMPLES / "fit_in_python.py")["regressor"]
    assert regressor.model_.scores["r2"] > 0.999
    assert "double law(" in capsys.readouterr().out


@pytest.mark.parametrize("name", ["pendulum", "thermistor", "valves"])
def test_the_sample_data_comes_from_its_script(capsys, name):
    runpy.run_path(SAMPLES / f"make_{name}.py")
    assert capsys.readouterr().out == (SAMPLES / f"{name}.csv").read_text()


def test_cartesian_gp_finds_its_law(capsys):
    runpy.run_path(SAMPLES / "cartesian.py", run_name="__main__")
    assert capsys.readouterr().out.startswith("1.5*x0*sin(x1) + 4\n")


def test_each_kind_of_genome_becomes_c(capsys):
    genomes = runpy.run_path(SAMPLES / "genome_to_c.py")["GENOMES"]
    assert capsys.readouterr().out.count("(const float inputs[") == len(genomes) == 5
