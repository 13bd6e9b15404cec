import sys
from datetime import date
from decimal import Decimal

import numpy as np
import openpyxl
import pandas as pd
import pytest

from gpc import InputError
from gpc.data.reading import Reading
from gpc.data.table import read_data_for, read_row_batches, read_training_data

CLEAN = "Temp (°C),Größe,y\n-1.5,1.234,1e-05\n2.25,3400,0.125\n"
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")

SAME_TABLE = {
    "clean": CLEAN,
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no final newline": CLEAN.rstrip(),
    "semicolons": CLEAN.replace(",", ";"),
    "bars": CLEAN.replace(",", "|"),
    "decimal commas": EUROPEAN,
    "tabs and decimal commas": EUROPEAN.replace(";", "\t"),
    "quoted decimal commas": '"' + EUROPEAN.replace(";", '","').replace("\n", '"\n"')[:-1],
    "padding": CLEAN.replace(",", "  ,  ").replace("\n", " \n "),
    "empty rows": "\n" + CLEAN.replace("\n", "\n\n,,\n"),
    "empty columns": CLEAN.replace(",", ",,").replace("\n", ",,\n"),
    "typeset minus": CLEAN.replace("-1", "\N{MINUS SIGN}1"),
}


def read_rows(*arguments, **options):
    return np.concatenate(list(read_row_batches(*arguments, **options)))


@pytest.fixture
def saved(tmp_path):
    def save(content):
        (tmp_path / "data.csv").write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / "data.csv"

    return save


@pytest.mark.parametrize("form", SAME_TABLE)
def test_ordinary_files_read_like_the_clean_one(saved, form):
    data = read_training_data(saved(SAME_TABLE[form]))
    assert (data.inputs, data.target) == (("Temp (°C)", "Größe"), "y")
    assert (data.X.tolist(), data.y.tolist()) == ([[-1.5, 1.234], [2.25, 3400]], [1e-5, 0.125])


def test_numbers_are_read_exactly(saved):
    numbers = np.random.default_rng(0).integers(0, 0x7FF << 52, (500, 2)).view(np.float64)
    data = read_training_data(saved("x,y\n" + "".join(f"{x!r},{y!r}\n" for x, y in numbers.tolist())))
    assert np.array_equal(np.column_stack([data.X, data.y]), numbers)


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Temp, °C;y\n1,5;2\n", "Temp, °C"),
        ('"a; b",y\n1.5,2\n', "a; b"),
        ('"two\nlines";y\n1,5;2\n', "two\nlines"),
        ('"6"" pipe",y\n1.5,2\n', '6" pipe'),
        ("|v|,y\n1.5,2\n", "|v|"),
        ("温度,y\n1.5,2\n", "温度"),
        ("2024,y\n1.5,2\n", "2024"),
    ],
)
def test_names_may_hold_any_text(saved, text, name):
    data = read_training_data(saved(text))
    assert (data.inputs, data.X.tolist()) == ((name,), [[1.5]])


def test_the_target_can_be_any_column(saved):
    data = read_training_data(saved("a,b,c\n1,2,3\n"), "a")
    assert (data.inputs, data.X.tolist(), data.y.tolist()) == (("b", "c"), [[2, 3]], [1])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (" \n,,\n", "is empty"),
        (b"PK\x03\x04\x14\x00\x00\x00\x08\x00\x81\x8d\xff", "not a text file"),
        ("a,b\n", "no rows"),
        ("400,500\n3.5,4\n", "row 1 could be names or measurements; give --header 1"),
        ("0,1,2\n7,3,4\n", "row 1 could be names or measurements"),
        ("1.5,x\n3.5,4\n", "row 1 could be names or measurements"),
        ("a,y\nm,s\n1,2\n3,4\n", "rows 1 to 2 hold text .* give --header ROW"),
        ("by,Ann\na,y\n1,2\n3,4\n", "rows 1 to 2 hold text"),
        ("id,a,y\nA,1,2\nB,3,4\n", "leave the column out with --exclude 'id'"),
        ("a,y\n1,2024-03-01\n", "is a date or a time"),
        ("a,y\n1,2\n3,4\nTotal,6\n", "row 4, column 'a': 'Total' is not a number"),
        ("a b\n1 2\n", "only the column 'a b'"),
        ("a,a,y\n1,2,3\n", "more than one column named 'a'"),
        (",a,y\n0,2,3\n", "column 1 has no name"),
        ("Unnamed: 0,a,y\n0,2,3\n", "column 1 has no name"),
        ("a,y\n0,2,3\n", "row 2: 3 cells, but the header has 2"),
        ("a,b,y\n1,2,3\n4,5\n", "row 3: 2 cells, but the header has 3"),
        ("Results\n1,2\n3,4\n", "give --header or --separator"),
        ('a,y\n1,"2\n3,4\n', "row 2: check the quotes"),
        ('\n"a\nb",y\n\n1,2\n3,\n', "row 6, column 'y': the value is missing"),
        ("a,y\n1,2\nNaN,4\n", "row 3, column 'a': the value is missing.*--skip-missing"),
        ("a,y\n1e999,2\n", "not a finite number"),
        ("a,y\n2024_01,2\n", "'2024_01' is not a number"),
        ('a,y\n"1,200.5",2\n', "has thousands separators"),
        ('a,y\n"1,200",2\n', "decimal mark or a thousands separator"),
        ("a;y\n1.200;2,5\n", "decimal mark or a thousands separator"),
        ("a;y\n1.200;2\n", "decimal mark or a thousands separator"),
        ("a;y\n1,5;2\n1.200;3\n", "row 3, column 'a': '1.200' mixes points and commas"),
    ],
)
def test_unclear_files_are_refused(saved, content, cause):
    with pytest.raises(InputError, match=cause):
        read_training_data(saved(content))


def test_prediction_reads_only_the_columns_in_use(saved):
    path = saved(",note,note,c,b,a\n0,first,,3,n/a,1\n")
    assert read_rows(path, ("a", "b", "c", "d"), ("a", "c")).tolist() == [[1, 0, 3, 0]]


def test_prediction_reads_a_lone_column(saved):
    assert read_rows(saved("flow rate\n1.5\n2\n"), ["flow rate"], ["flow rate"]).tolist() == [[1.5], [2]]


def test_prediction_refuses_a_short_row_even_if_its_columns_seem_present(saved):
    with pytest.raises(InputError, match="row 3: 2 cells"):
        read_rows(saved("id,a,b\n1,2,3\n5,6\n"), ["a"], ["a"])


def read(path, target=None, weights=None, inputs=(), excluded=(), **flags):
    """The columns by name, the target last, and all that was noted."""
    notes = []
    reading = Reading(**flags, note=notes.append)
    data = read_training_data(path, target, weights, reading, inputs=inputs, excluded=excluded)
    columns = [*zip(data.inputs, data.X.T.tolist(), strict=True), (data.target, data.y.tolist())]
    return columns, " ".join(notes)


SMALL = [("a", [1.5, 3]), ("y", [2, 4])]
NUMBERED = [("column1", [1.5, 3]), ("column2", [2, 4])]


@pytest.mark.parametrize(
    ("text", "flags", "columns", "noted"),
    [
        ("Run 7, cold\n\na;y\n1,5;2\n3;4\n", {}, SMALL, "1 row above the table"),
        ("Results,\nsamples,2\na,y\n1.5,2\n3,4\n", {"header": 3}, SMALL, "2 rows above the table"),
        ("sep=;\na;y\n1,5;2\n3;4\n", {}, SMALL, "starting with 'sep='"),
        ("a,y\nm,s\n1.5,2\n3,4\n", {"header": 1}, SMALL, "1 row below the header"),
        ("1.5,2\n3,4\n", {}, NUMBERED, "no header"),
        ("1,5;2\n3;4\n", {}, NUMBERED, "no header"),
        ("Results\n1.5,2\n3,4\n", {"header": 0}, NUMBERED, "1 row above the table"),
        ("a,y\n1.5,2\n7,NA\n\n,8\n3,4\n", {"skip_missing": True}, SMALL, "2 of 4 rows"),
    ],
)
def test_what_is_left_out_or_assumed_is_noted(saved, text, flags, columns, noted):
    found, notes = read(saved(text), **flags)
    assert found == columns
    assert noted in notes


@pytest.mark.parametrize(
    ("text", "flags", "columns"),
    [
        ("a;y\n1.200;2\n", {"decimal": "."}, [("a", [1.2]), ("y", [2])]),
        ("a;y\n1.200;1 000,5\n", {"decimal": ","}, [("a", [1200]), ("y", [1000.5])]),
        ('a,y\n"1,200,000.5",2\n', {"decimal": "."}, [("a", [1200000.5]), ("y", [2])]),
        ("  a   y\n1.5   2 \n  3   4\n", {"separator": " "}, SMALL),
        ("400,500\n3.5,4\n", {"header": 1}, [("400", [3.5]), ("500", [4])]),
        (",a,y,id\n0,1.5,2,A\n1,3,4,\n", {"excluded": ["", "id"]}, SMALL),
        ("y,b,a\n1,2,3\n", {"inputs": ["a", "b"]}, [("a", [3]), ("b", [2]), ("y", [1])]),
        ("id,a,y\nA,1.5,2\n,3,4\n", {"inputs": ["a"], "skip_missing": True}, SMALL),
    ],
)
def test_flags_settle_a_doubt(saved, text, flags, columns):
    assert read(saved(text), **flags) == (columns, "")


@pytest.mark.parametrize(
    ("text", "flags", "cause"),
    [
        ("a;y\n0.125;2\n", {"decimal": ","}, "'0.125' does not agree with --decimal ,"),
        ("a,y\n1,2\n3,bad\n", {"skip_missing": True}, "'bad' is not a number"),
        ("a,y\n1,\n,2\n", {"skip_missing": True}, "a missing value in every row"),
        ("a,w,y\n1,1,\n2,1,3\n4,-1,5\n", {"skip_missing": True, "weights": "w"}, "row 4, column 'w'"),
        ("a,y\n1,2\n", {"header": 5}, "nothing in row 5"),
        ("a,y\n1,2\n", {"sheet": "one"}, "--sheet does not apply"),
        ("a,y\n1,2\n", {"excluded": ["b"]}, "no column 'b'"),
        ("a,y\n1,2\n", {"inputs": ["y"], "target": "y"}, "both the target and an input"),
        ("a,y\n1,2\n", {"inputs": ["a", "a"]}, "an input twice"),
        ("a,y\n1,2\n", {"inputs": ["a", "y"]}, "no column left to be the target"),
        ("a,b,y\n1,2,3\n", {"inputs": ["a"], "excluded": ["b"]}, "not both"),
    ],
)
def test_flags_that_do_not_fit_the_file_are_refused(saved, text, flags, cause):
    with pytest.raises(InputError, match=cause):
        read(saved(text), **flags)


def test_columns_without_a_header_stand_in_the_order_of_the_model(saved):
    notes = []
    reading, names = Reading(note=notes.append), ["b", "a"]
    data = read_data_for(saved("5,1.5,7,2\n"), names, names, "y", "column4", reading)
    assert (data.X.tolist(), data.y.tolist(), data.weights.tolist()) == ([[5, 1.5]], [7], [2])
    assert "taken to be 'b', 'a', 'y', 'column4'" in notes[0]
    for text in ("5\n", "5,1.5,7,2\n"):
        with pytest.raises(InputError, match="and no header"):
            read_rows(saved(text), names, names)


def test_a_model_from_a_file_without_a_header_finds_its_columns_again(saved):
    assert read_rows(saved("5,1.5,7\n"), ["column3"], ["column3"]).tolist() == [[7]]


def test_an_empty_row_in_a_lone_column_is_noted(saved):
    with pytest.warns(UserWarning, match="1 empty row"):
        assert read_rows(saved("a\n1\n\n2\n"), ["a"], ["a"]).tolist() == [[1], [2]]


@pytest.fixture
def workbook(tmp_path):
    def save(**sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "data.XLSX")
        return tmp_path / "data.XLSX"

    return save


def test_a_workbook_is_read_under_the_same_rules(workbook):
    rows = [["Results"], [], [None, "a", "on", "y"], [None, 1.234, True, "2"], [], [None, 1e-20, False, 4]]
    columns, notes = read(workbook(notes=[["Read me"]], data=rows))
    assert columns == [("a", [1.234, 1e-20]), ("on", [1, 0]), ("y", [2, 4])]
    assert "the sheet 'data'" in notes


def test_a_decimal_comma_concerns_only_the_text_in_a_workbook(workbook):
    path = workbook(data=[["a", "y"], [1.234, "2,5"]])
    assert read(path, decimal=",")[0] == [("a", [1.234]), ("y", [2.5])]


def test_one_of_several_tables_must_be_chosen(workbook):
    path = workbook(old=[["a", "y"], [0, 0]], new=[["a", "y"], [1.5, 2], [3, 4]])
    assert read(path, sheet="new") == (SMALL, "")
    with pytest.raises(InputError, match="'old', 'new'; choose one with --sheet"):
        read(path)
    with pytest.raises(InputError, match="no sheet 'newer'"):
        read(path, sheet="newer")


@pytest.mark.parametrize(("cell", "cause"), [(date(2024, 3, 1), "is a date"), ("#DIV/0!", "is missing")])
def test_a_bad_cell_in_a_workbook_is_placed_by_its_row(workbook, cell, cause):
    with pytest.raises(InputError, match=f"row 4, column 'y': .*{cause}"):
        read(workbook(data=[[], ["a", "y"], [1, 2], [3, cell]]))


def test_parquet_columns_keep_their_values(tmp_path):
    path = tmp_path / "data.parquet"
    columns = {
        "t": [5, 6, 7],
        "day": pd.date_range("2024-03-01", periods=3),
        "a": np.float32([0.1, 2, 3]),
        "n": pd.array([1, None, 3], "Int64"),
        "y": [Decimal("1.250")] * 3,
    }
    pd.DataFrame(columns).set_index("t").to_parquet(path)
    found, _ = read(path, excluded=["day"], skip_missing=True)
    assert found == [("t", [5, 7]), ("a", [13421773 / 2**27, 3]), ("n", [1, 3]), ("y", [1.25, 1.25])]
    with pytest.raises(InputError, match="row 2, column 'n': the value is missing"):
        read(path, excluded=["day"])
    with pytest.raises(InputError, match="--exclude 'day'"):
        read(path)


@pytest.mark.parametrize("name", ["data.xlsx", "data.parquet"])
def test_a_damaged_file_is_refused(tmp_path, name):
    (tmp_path / name).write_text("a,y\n1,2\n")
    with pytest.raises(InputError, match="is damaged"):
        read(tmp_path / name)


def test_a_missing_package_is_named(workbook, monkeypatch):
    path = workbook(data=[["a", "y"], [1, 2]])
    monkeypatch.setitem(sys.modules, "openpyxl", None)
    with pytest.raises(InputError, match="pip install openpyxl"):
        read(path)


@pytest.mark.parametrize("remark", ["one\ttwo", "&lt;", "a|b"])
def test_a_sign_within_one_cell_does_not_separate(saved, remark):
    assert read(saved(f"a,id,y\n1.5,A,2\n3,{remark},4\n5,C,6\n"), inputs=["a"])[0][0] == ("a", [1.5, 3, 5])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_short_file_keeps_its_names(tmp_path, encoding):
    (tmp_path / "short.csv").write_text("Δt,b,y\n3,7,7\n9,8,6\n", encoding)
    assert read_training_data(tmp_path / "short.csv").inputs == ("Δt", "b")


@pytest.mark.parametrize(
    ("cells", "classes", "places"),
    [
        (["10", "2", "2.0"], (2, 10), [1, 0, 0]),
        (["1", "0.5", "1.0"], (0.5, 1.0), [1, 0, 1]),
        ([" b ", "None", "01", "b"], ("01", "None", "b"), [2, 1, 0, 2]),
        (["1", "NA", "", "0"], (0, 1), [1, 0]),
        (["EU", "NA", ""], ("EU", "NA"), [0, 1]),
        (["9007199254740993", "9007199254740992"], ("9007199254740992", "9007199254740993"), [1, 0]),
    ],
)
def test_labels_become_places_among_sorted_classes(saved, cells, classes, places):
    notes = []
    path = saved("x,kind\n" + "".join(f"1.5,{cell}\n" for cell in cells))
    data = read_training_data(path, reading=Reading(skip_missing=True, note=notes.append), as_labels=True)
    assert (repr(data.classes), data.y.tolist()) == (repr(classes), places)
    assert ("Took 'NA' for a class" in "".join(notes)) == ("NA" in classes)


@pytest.mark.parametrize("writer", ["to_csv", "to_excel", "to_parquet"])
@pytest.mark.parametrize("labels", [["b", None, "a", "c"], [7, None, 3, 9]])
def test_labels_are_read_from_every_format(tmp_path, writer, labels):
    path = tmp_path / f"data.{writer[3:].replace('excel', 'xlsx')}"
    getattr(pd.DataFrame({"x": [1.5, 2, 3, None], "kind": labels}), writer)(path, index=False)
    data = read_training_data(path, reading=Reading(skip_missing=True, note=print), as_labels=True)
    assert (data.classes, data.y.tolist()) == ((labels[2], labels[0]), [1, 0])
    with pytest.raises(InputError, match=r"row [23], column 'kind': the value is missing"):
        read_data_for(path, ["x"], [], "kind", None, classes=data.classes)


def test_labels_need_no_header_but_must_be_asked_for(saved):
    path = saved("5.1,3.5,setosa\n7.0,3.2,versicolor\n")
    data = read_training_data(path, reading=Reading(note=print), as_labels=True)
    assert (data.X.tolist(), data.classes) == ([[5.1, 3.5], [7, 3.2]], ("setosa", "versicolor"))
    with pytest.raises(InputError, match="--task classify"):
        read_training_data(path)


@pytest.mark.parametrize(
    ("cell", "classes"), [("b", ("a", "b")), ("2.0", (1, 2)), ("2", ("1", "2")), ("TRUE", (False, True))]
)
def test_labels_are_matched_to_the_classes_of_a_model(saved, cell, classes):
    text = f"x,kind\n1,{cell}\n"
    data = read_data_for(saved(text), ["x"], ["x"], "kind", None, classes=classes)
    assert (data.classes, data.y.tolist()) == (classes, [1])
    with pytest.raises(InputError, match="row 3, column 'kind': 'new' is not one of the model's classes"):
        read_data_for(saved(text + "2,new\n"), ["x"], ["x"], "kind", None, classes=classes)


def test_a_file_without_a_header_may_end_in_all_the_targets_of_a_model(saved):
    path, names, reading = saved("5,1.5,7,2\n"), ["b", "a"], Reading(note=print)
    assert read_rows(path, names, names, reading, targets=["u", "v"]).tolist() == [[5, 1.5]]
    assert read_data_for(path, names, names, "u", None, reading, targets=["u", "v"]).y.tolist() == [7]
    with pytest.raises(InputError, match="and then perhaps the targets"):
        read_rows(path, names, names, targets=["u", "v", "w"])
