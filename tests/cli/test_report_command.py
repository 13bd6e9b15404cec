import re
from pathlib import Path

import pytest


def test_a_report_scores_every_member_on_the_data(gpc):
    assert gpc("report", "law.json", "data.csv", "-o", "law.html") == (0, "law.html\n", "")
    text = Path("law.html").read_text(encoding="utf-8")
    errors = re.findall(r"rows of the data</h3>.*?<dd>(.*?)</dd>", text)
    assert [float(error) for error in errors] == pytest.approx([2.1, 0, 0.026], rel=0.2, abs=1e-12)


def test_data_and_output_are_optional(gpc):
    assert gpc("report", "law.json") == (0, "report.html\n", "")
    assert "need rows" in Path("report.html").read_text(encoding="utf-8")


def test_flags_say_how_the_data_are_read(gpc):
    Path("other.csv").write_text("load,b,spare,a\n4,1,1,1\n5,1,1,\n7,1,1,2\n")
    assert gpc("report", "law.json", "other.csv", "--target", "load", "--skip-missing").status == 0
    assert "measured load" in Path("report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("law.json -o law.json", "the file being read"),
        ("law.json data.csv -o data.csv", "the file being read"),
        ("law.json -o pages/", "names a folder"),
        ("law.json --target y", "only to a data file"),
        ("law.json data.csv --target z", "no column 'z'"),
        ("law.json absent.csv", "absent.csv"),
    ],
)
def test_mistakes_are_refused(refusal, arguments, cause):
    assert cause in refusal("report", *arguments.split())
