import csv
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from compilers import installed
from sklearn.metrics import confusion_matrix

from gpc import Classifier, Model

LABELS = ("<b>", "=1+1", 'a, "b"')
ROWS = np.random.default_rng(0).uniform(1, 4, (50, 2))
PLACES = np.arange(len(ROWS)) % 3
PREDICTED = np.argmax([ROWS[:, 0], ROWS[:, 1], np.full(len(ROWS), 2.54)], axis=0)


def classifier(*texts):
    members = [replace(Model.from_formula(text, ["a", "b"]), ranges=[(1, 4)] * 2) for text in texts]
    return Classifier(members, LABELS, "kind").scored(ROWS, PLACES)


@pytest.fixture(autouse=True)
def _classifier_and_its_data(_folder_with_data_and_a_model):
    front = classifier("0", "0", "1"), classifier("2*a", "2*b", "5.08")
    replace(front[1], front=front).save("kinds.json")
    with Path("kinds.csv").open("w", newline="") as file:
        rows = ([*row, LABELS[place]] for row, place in zip(ROWS.tolist(), PLACES, strict=True))
        csv.writer(file).writerows([["a", "b", "kind"], *rows])


def test_show(gpc):
    assert "score of =1+1 = 2*b\n" in (shown := gpc("show", "kinds.json").out)
    assert f"accuracy {np.mean(PREDICTED == PLACES):g}," in shown
    assert re.search(r"\* +7 .*<b>: 2\*a; =1\+1: 2\*b;", gpc("show", "kinds.json", "--front").out)
    assert "score of =1+1:\n0\n" in gpc("show", "kinds.json", "--pick", 3, "--latex").out
    assert "= 5.1\n" in gpc("show", "kinds.json", "--digits", 2).out
    document = gpc("show", "kinds.json", "--json", "--unicode").json()
    assert (document["classes"], document["formulas"]) == ([*LABELS], ["2*a", "2*b", "5.08"])
    assert [(each["chosen"], len(each["unicode"])) for each in document["front"]] == [(False, 3), (True, 3)]


def test_predict_writes_labels_as_text(gpc, refusal):
    heading, *rows = csv.reader(gpc("predict", "kinds.json", "kinds.csv", "--probabilities").out.splitlines())
    assert heading == ["kind", *(f"p({label})" for label in LABELS)]
    assert [row[0] for row in rows] == [("<b>", "'=1+1", 'a, "b"')[place] for place in PREDICTED]
    assert np.array(rows)[:, 1:].astype(float).argmax(axis=1).tolist() == PREDICTED.tolist()
    Path("gaps.csv").write_text("a,b\n4,1\n,3\n")
    assert gpc("predict", "kinds.json", "gaps.csv", "--skip-missing").out == 'kind\n<b>\n""\n'
    assert "is for a classifier" in refusal("predict", "law.json", "data.csv", "--probabilities")


@pytest.mark.parametrize("flags", [(), ("--mcu", "cortex-m0plus", "--dtype", "fixed")])
def test_verify_counts_agreements(gpc, flags):
    installed("arm-none-eabi-gcc" if flags else "cc")
    result = gpc("verify", "kinds.json", "kinds.csv", *flags, "--json").json()
    assert result["agreements"] > 0.999 * result["points"] > 4000
    assert result["accuracies"]["of_code"] == pytest.approx(np.mean(PREDICTED == PLACES))
    assert (result["mismatches"], result.get("flash", 0) > 0) == ((0, True) if flags else (None, False))


def test_verify_fails_where_float32_loses_the_boundary(gpc):
    member = replace(Model.from_formula("t - 1000000010"), ranges=[(1e9, 1e9 + 20)])
    Classifier([member], ["early", "late"]).save("time.json")
    assert "The C is off by up to" in gpc("export", "time.json", "--to", "c").err
    status, out, _ = gpc("verify", "time.json")
    assert (status, "differs from a clear decision" in out) == (1, True)
    assert gpc("verify", "time.json", "--dtype", "float64").status == 0


def test_the_report_has_the_confusion_table_and_the_code(gpc):
    assert gpc("report", "kinds.json", "kinds.csv").status == 0
    page = Path("report.html").read_text(encoding="utf-8")
    table = re.findall('class="confusion">(.*?)</table>', page)[-1]
    assert [*map(int, re.findall(r"<td>(\d+)", table))] == confusion_matrix(
        PLACES, PREDICTED
    ).ravel().tolist()
    assert "<th>&lt;b&gt;</th>" in table
    assert "F_CLASS_COUNT 3" in page


def test_refit_and_bench_refuse(refusal):
    assert "this is a classifier" in refusal("refit", "kinds.json", "kinds.csv")
    assert "this is a classifier" in refusal("bench", "kinds.json")


def test_fit_classifies_and_says_which_labels_it_merges(gpc):
    rows = [f"{row},{'2' if row > 40 else '1.10' if row % 2 else '1.1'}" for row in range(80)]
    Path("labels.csv").write_text("\n".join(["a,y", *rows]))
    status, out, err = gpc("fit", "labels.csv", "--task", "classify", "--max-evaluations", 300, "--seed", 0)
    assert status == 0
    assert "accuracy 1," in out
    assert "Took '1.1' and '1.10' for one class" in err
