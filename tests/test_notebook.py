import pickle
import subprocess
import sys
from xml.etree import ElementTree

from reports import law, priced_law, with_names

from gpc import Model
from gpc.notebook import Front, model_html


def parsed(text):
    return ElementTree.fromstring(text.replace("<wbr>", ""))


def cells(front):
    return [
        ["".join(cell.itertext()) for cell in row] for row in parsed(Front(front)._repr_html_()).iter("tr")
    ]


def test_a_model_is_mathematics():
    shown = parsed(model_html(law()))
    assert ["".join(part.itertext()) for part in shown.find(".//mfrac")] == ["3⋅a", "b"]


def test_a_large_model_is_text():
    model = Model.from_formula(" + ".join(f"{term}.5*a" for term in range(80)))
    assert parsed(model_html(model)).find("code").text == str(model)


def test_a_front_is_a_table_with_each_members_index():
    assert cells(law().front)[:2] == [["", "size", "RMSE", "formula"], ["0", "1", "1.75", "4.5"]]
    assert cells(priced_law().front)[2] == ["1", "2", "300", "50", "0.25", "exp(a)"]


def test_names_are_neither_markup_nor_tex():
    model = with_names(["$x$", "</table>"], "<i>")
    assert cells(model.front)[2][-1] == "$x$+</table>"
    for text in (model_html(model), Front(model.front)._repr_html_()):
        assert "mathjax_ignore" in parsed(text).get("class").split()


def test_a_front_is_still_a_tuple():
    copy = pickle.loads(pickle.dumps(Front(law().front)))
    assert (type(copy), copy) == (Front, tuple(law().front))
    assert Front()._repr_html_() is None


def test_the_module_imports_nothing_heavy():
    script = "import sys, gpc.notebook; assert 'numpy' not in sys.modules"
    subprocess.run([sys.executable, "-c", script], check=True)
