import numpy as np
import pytest

from gpc import InputError
from gpc.data.table import read_rows, read_training_data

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
    "decimal commas": EUROPEAN,
    "tabs and decimal commas": EUROPEAN.replace(";", "\t"),
    "quoted decimal commas": '"' + EUROPEAN.replace(";", '","').replace("\n", '"\n"')[:-1],
    "padding": CLEAN.replace(",", "  ,  ").replace("\n", " \n "),
    "empty rows": "\n" + CLEAN.replace("\n", "\n\n,,\n"),
    "empty columns": CLEAN.replace(",", ",,").replace("\n", ",,\n"),
    "typeset minus": CLEAN.replace("-1", "\N{MINUS SIGN}1"),
}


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
        ("1.5,2\n3,4\n", "starts with numbers"),
        ("a b\n1 2\n", "only the column 'a b'"),
        ("a,a,y\n1,2,3\n", "more than one column named 'a'"),
        (",a,y\n0,2,3\n", "column 1 has no name"),
        ("Unnamed: 0,a,y\n0,2,3\n", "column 1 has no name"),
        ("a,y\n0,2,3\n", "row 2: 3 cells, but the header has 2"),
        ("a,b,y\n1,2,3\n4,5\n", "row 3: 2 cells, but the header has 3"),
        ("Results\na,y\n1,2\n", "must start with one row that names every column"),
        ('a,y\n1,"2\n3,4\n', "row 2: check the quotes"),
        ('\n"a\nb",y\n\n1,2\n3,\n', "row 6, column 'y': the value is missing"),
        ("a,y\n1,2\nNaN,4\n", "row 3, column 'a': 'NaN' is not a number"),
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
