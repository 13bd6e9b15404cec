import re
from pathlib import Path

import numpy as np
import pytest

from gpc import load

SINE = Path(__file__).parents[2] / "samples" / "sine.dat"
QUICK = ("--popsize", 300, "--generations", 4)
SQUARE = "1 0 0 0 3\n1 1\n2 4\n3 9\n"


class Guarded(float):
    """A number that divides as TinyGP does."""

    def __truediv__(self, other):
        return self if abs(other) <= 0.001 else Guarded(float(self) / other)

    def __add__(self, other):
        return Guarded(float(self) + other)

    def __sub__(self, other):
        return Guarded(float(self) - other)

    def __mul__(self, other):
        return Guarded(float(self) * other)


def test_the_output_has_tinygps_lines_and_the_model_is_the_last_best(gpc):
    status, out, _ = gpc("tinygp", 7, SINE, *QUICK, "-o", "best.json")
    lines = out.splitlines()
    assert " ".join(lines[2:12]) == (
        "SEED=7 MAX_LEN=10000 POPSIZE=300 DEPTH=5 CROSSOVER_PROB=0.9 PMUT_PER_NODE=0.05 "
        "MIN_RANDOM=-5.0 MAX_RANDOM=5.0 GENERATIONS=4 TSIZE=2"
    )
    assert (status, lines[-1]) == (1, "PROBLEM *NOT* SOLVED")
    pattern = r"Generation=(\d+) Avg Fitness=\S+ Best Fitness=(\S+) Avg Size=\S+\nBest Individual: (.*)\n"
    generations, (x, y) = re.findall(pattern, out), np.loadtxt(SINE, skiprows=1).T
    assert [number for number, _, _ in generations] == list("0123")
    for _, error, formula in generations:
        source = re.sub(r"(?<![X\d])-?\d[\d.e-]*", r"Guarded(\g<0>)", formula)
        values = [eval(source, {"Guarded": Guarded, "X1": Guarded(each)}) for each in x]
        assert abs(values - y).sum() == pytest.approx(float(error))
    np.testing.assert_allclose(load("best.json").predict(x[:, None]), values, rtol=1e-9, atol=1e-12)
    assert gpc("tinygp", 7, SINE, *QUICK).out == out


@pytest.mark.parametrize(
    ("arguments", "seed"), [([], -1), (["problem.dat"], -1), ([-3, "problem.dat"], -3), ([5], 5)]
)
def test_a_solved_problem_ends_the_run_with_status_0(gpc, arguments, seed):
    Path("problem.dat").write_text(SQUARE)
    status, out, _ = gpc("tinygp", *arguments, "--popsize", 2000)
    assert (status, out.count("Generation="), out.splitlines()[-1]) == (0, 1, "PROBLEM SOLVED")
    assert f"\nSEED={seed}\n" in out


@pytest.mark.parametrize(
    "content",
    [SQUARE.replace("\n", "\r\n").encode("utf-8-sig"), f"\n{SQUARE}\n\n".replace(" ", "\t").encode("utf-16")],
)
def test_a_file_from_any_editor_gives_the_same_run(gpc, content):
    Path("clean.dat").write_text(SQUARE)
    Path("saved.dat").write_bytes(content)
    assert gpc("tinygp", 1, "saved.dat", *QUICK) == gpc("tinygp", 1, "clean.dat", *QUICK)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is empty"),
        ("1 0 0 0\n", "line 1: 4 field(s), but there must be 5"),
        ("1.5 0 0 0 1\n1 1\n", "line 1, field 1: '1.5' is NVAR"),
        ("1 9 5 -5 1\n1 1\n", "line 1, field 3: '5' is MINRAND"),
        ("1 0 0 0 2\n1 1\n\n2 x\n", "line 4, field 2: 'x' is not a finite number"),
        ("1 0 0 0 2\n1 1\n2 4 8\n", "line 3: 3 field(s)"),
        ("1 0 0 0 3\n1 1\n2 4\n", "line 3: the file ends after 2 case(s)"),
        ("1 20000 -1 1 2", "line 1, field 2"),
        ("1 2 -1e308 1e308 2", "line 1, field 3"),
    ],
)
def test_a_malformed_file_is_refused_with_the_position(refusal, text, cause):
    Path("problem.dat").write_text(text)
    assert cause in refusal("tinygp")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["x", SINE], "whole number for the seed"),
        ([SINE, "--popsiz", 3], "no such option: --popsiz"),
        ([SINE, "--crossover-prob", 2], "--crossover-prob must be"),
        ([SINE, "-o", "nowhere/best.json"], "folder does not exist"),
        ([SINE, "-o", "results/"], "names a folder"),
        ([], "cannot read problem.dat"),
    ],
)
def test_bad_arguments_are_refused_before_the_run(refusal, arguments, cause):
    assert cause in refusal("tinygp", *arguments)
