import doctest
from dataclasses import fields
from pathlib import Path

import pytest

from gpc.representations.parameters import PARAMETERS

DOCS = Path(__file__).parent.parent / "docs"


def test_the_examples_of_the_representations_run():
    failed, attempted = doctest.testfile(str(DOCS / "representations.md"), module_relative=False)
    assert (failed, attempted) == (0, 5)


@pytest.mark.parametrize("kind", PARAMETERS.values())
def test_every_parameter_is_documented(kind):
    text = (DOCS / "parameters.md").read_text()
    assert [each.name for each in fields(kind) if f"`{each.name}`" not in text] == []
