"""Files that are read in batches, which are made tiny here."""

import csv
import io
import tracemalloc

import numpy as np
import pandas as pd
import pytest

from gpc import InputError
from gpc.data import delimited, parquet
from gpc.data.reading import Reading
from gpc.data.table import read_row_batches, read_training_data

SKIPPING = Reading(skip_missing=True, note=print)
X, Y = np.random.default_rng(0).integers(0, 0x7FF << 52, (2, 1000)).view(np.float64).tolist()


@pytest.fixture(autouse=True)
def _tiny_batches(monkeypatch):
    monkeypatch.setattr(delimited, "SMALL_FILE", 500)
    monkeypatch.setattr(delimited, "BLOCK", 1)
    monkeypatch.setattr(parquet, "BATCH_CELLS", 1)


@pytest.fixture
def _pandas_alone(monkeypatch):
    monkeypatch.setattr(delimited, "continued", None)  # which would read a block cell by cell


@pytest.fixture
def path(tmp_path):
    return tmp_path / "data.csv"


@pytest.mark.usefixtures("_pandas_alone")
@pytest.mark.parametrize(
    ("remark", "mark", "encoding", "dialect"),
    [
        ("2024-03-01", ".", "utf-8-sig", {"lineterminator": "\n"}),
        ("Größe", ",", "cp1252", {"delimiter": ";"}),
        ("温度", ".", "utf-16", {"delimiter": "\t", "lineterminator": "\r"}),
        ('6" pipe, bent\nand cut', ".", "utf-8", {}),
        ("", ",", "utf-8", {"quoting": csv.QUOTE_ALL}),
    ],
)
def test_pandas_reads_ordinary_files_exactly(path, remark, mark, encoding, dialect):
    rows = [
        [repr(x).replace(".", mark), "", repr(y).replace(".", mark), remark]
        for x, y in zip(X, Y, strict=True)
    ]
    rows[700][0], rows[900][2] = "", "NA"
    csv.writer(text := io.StringIO(), **dialect).writerows(
        [["Größen\nin m"], [], ["x", "", "y", "id"], *rows]
    )
    path.write_bytes(text.getvalue().encode(encoding))
    notes = []
    data = read_training_data(path, reading=Reading(skip_missing=True, note=notes.append), excluded=["id"])
    assert np.array_equal([data.X[:, 0], data.y], np.delete([X, Y], [700, 900], axis=1))
    assert f"the first is row {5 + 700 * (1 + remark.count('\n'))}." in notes[-1]


@pytest.mark.parametrize(
    ("ending", "cause"),
    [
        ("1,2", "row 502: 2 cells"),
        ("1,2,A,4", "row 502: 4 cells"),
        ("1,2\n1,2,A,4", "row 502: 2 cells"),
        ('1,2,A\n1,"2,A"', "row 503: 2 cells"),
        ("1,True,A", "row 502, column 'y': 'True' is not"),
        ("1,1e999,A", "row 502, column 'y': .* not a finite number"),
        ("\n,,\n1,inf,A", "row 504, column 'y'"),
        (",,\n1,,A", "row 503, column 'y': the value is missing"),
        ('1,"2"3,A', "row 502: check the quotes"),
        ('1,"2,5",A', "row 502, column 'y': '2,5' mixes"),
    ],
)
def test_a_fault_deep_in_a_file_is_found(path, ending, cause):
    path.write_text("a,y,id\n" + "1,2.5,A\n" * 500 + ending)
    with pytest.raises(InputError, match=cause):
        read_training_data(path, excluded=["id"])


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("1;;True", "'True' is not a number"),
        ("1;;false\n1;;", "'false' is not a number"),
        ("1;;2.5", "decimal mark that the first rows do not show"),
        ("1;;2.500", "decimal mark or a thousands separator"),
        ("1;7;2", "column 2 has no name"),
    ],
)
def test_a_whole_block_that_contradicts_the_start_is_refused(path, monkeypatch, row, cause):
    monkeypatch.setattr(delimited, "SMALL_FILE", 2800)  # so that the first block starts at row 402
    path.write_text("a;;y\n" + "1;;2,5\n" * 400 + f"{row}\n" * 50)
    with pytest.raises(InputError, match=f"row 402.*{cause}"):
        read_training_data(path, reading=SKIPPING)


@pytest.mark.usefixtures("_pandas_alone")
@pytest.mark.parametrize("name", ["data.csv", "data.parquet"])
def test_labels_stay_as_written_when_the_first_word_comes_late(tmp_path, name):
    frame = pd.DataFrame({"x": 0.5, "kind": ["01"] * 1500 + ["1", "NA", "True"]})
    getattr(frame, f"to_{name[5:]}")(tmp_path / name, index=False)
    data = read_training_data(tmp_path / name, reading=SKIPPING, as_labels=True)
    assert (data.classes, data.y.tolist()) == (("01", "1", "NA", "True"), [0] * 1500 + [1, 2, 3])


@pytest.mark.parametrize("name", ["data.csv", "data.parquet"])
def test_batches_come_before_a_late_fault_is_met(tmp_path, name):
    frame = pd.DataFrame({"b": [*np.arange(3000) / 2, np.inf]}).rename_axis("a")
    getattr(frame, f"to_{name[5:]}")(tmp_path / name)
    assert sum(map(len, read_row_batches(tmp_path / name, ["a"], []))) == 3001
    batches = read_row_batches(tmp_path / name, ["b", "c", "a"], ["a", "b"])
    rows = np.concatenate([next(batches), next(batches)])
    assert rows.tolist() == [[row / 2, 0, row] for row in range(len(rows))]
    with pytest.raises(InputError, match=f"row {3001 + name.endswith('csv')}, column 'b'"):
        list(batches)


def peak_bytes(work):
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_memory_is_bounded(path, monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK", 1 << 16)
    path.write_text("a,b,y\n" + "0.123456,1.23456,12.3456\n" * 400_000 + "1,2,\n")
    size = 400_000 * 3 * 8
    assert peak_bytes(lambda: read_training_data(path, reading=SKIPPING)) < 2.3 * size
    assert peak_bytes(lambda: sum(map(len, read_row_batches(path, ["a", "b"], ["a", "b"])))) < size / 2
