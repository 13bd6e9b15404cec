from pathlib import Path

import pytest

from gpc import load

EQUATIONS = """Complexity,Loss,Equation
1,4.0,"4.5"
7,0.011,"((a / b) * 2.9) + 1.2"
10,0.01,"(triple(a) / b) + cos(spare)"
"""


@pytest.fixture(autouse=True)
def _equations(_folder_with_data_and_a_model):
    Path("hall_of_fame.csv").write_text(EQUATIONS)


@pytest.mark.parametrize(
    "arguments",
    [
        "-h*rho -o new.json --inputs rho,h",
        "--inputs rho,h -o new.json -h*rho",
        "-onew.json --inputs=rho,h -- -h*rho",
    ],
)
def test_a_formula_may_start_with_a_minus_sign(gpc, arguments):
    assert gpc("import", *arguments.split()).status == 0
    model = load("new.json")
    assert (model.inputs, model.predict([[2, 3]])[0]) == (("rho", "h"), -6)


def test_target_and_ranges(gpc):
    result = gpc("import", "1/t", "--target", "rate", "--range", "t=-4:-1", "--json").json()
    assert (result["file"], result["target"], result["ranges"]) == ("model.json", "rate", [[-4, -1]])
    assert gpc("export", "model.json", "--to", "c", "--dtype", "fixed").status == 0


def test_equations_keep_their_front_and_can_be_refitted(gpc):
    ranges = [f"--range={name}=1:4" for name in ("a", "b", "spare")]
    result = gpc("import", "hall_of_fame.csv", "--define", "triple(v) = 3*v", "--target=y", *ranges, "--json")
    assert [member["chosen"] for member in result.json()["front"]] == [False, True, False]
    assert gpc("show", "model.json", "--front").out.count("cos(spare)") == 1
    assert gpc("refit", "model.json", "data.csv", "-o", "new.json").status == 0
    assert load("new.json").predict([[2, 4, 0]])[0] == pytest.approx(2.5)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("x^2", "write ** for a power"),
        ("x+y --inputs x", "'y' is not one of the inputs"),
        ("x --inputs x,,y", "names between commas"),
        ("x+y --range x=0:1", "'y' needs one too"),
        ("x --define f=a", "with its operands"),
        ("x --rnage x=0:1", "--rnage"),
        ("out/missing.csv", "cannot read out/missing.csv"),
        ("data.csv", "columns Complexity, Loss and Equation"),
        ("hall_of_fame.csv", "unknown operator 'triple'"),
        ("hall_of_fame.csv --define triple", "with its operands"),
        ("hall_of_fame.csv -o hall_of_fame.csv", "the file being read"),
    ],
)
def test_refusals(refusal, arguments, cause):
    assert cause in refusal("import", *arguments.split())
