"""STROGANOFF's sixteen bivariate polynomials, as IR templates."""

from gpc.codegen.ir import Programs
from gpc.codegen.parser import parse
from gpc.representations.parameters import POLYNOMIAL_NAMES

COEFFICIENTS = 6  # the Dc entries that each polynomial uses up, whether or not it needs them all
TEMPLATE_INPUTS = ("x1", "x2", *(f"a{index}" for index in range(COEFFICIENTS)))

_TERMS = (
    "x1 x2 x1*x2",
    "x1 x2",
    "x1 x2 x1**2 x2**2",
    "x1 x1*x2 x1**2",
    "x1 x2**2",
    "x1 x2 x1**2",
    "x1 x1**2 x2**2",
    "x1**2 x2**2",
    "x1 x2 x1*x2 x1**2 x2**2",
    "x1 x2 x1*x2 x1**2",
    "x1 x1*x2 x1**2 x2**2",
    "x1*x2 x1**2 x2**2",
    "x1 x1*x2 x2**2",
    "x1 x1*x2",
    "x1*x2",
    "x1*x2 x1**2",
)
TERMS = {name: terms.split() for name, terms in zip(POLYNOMIAL_NAMES, _TERMS, strict=True)}


def coefficient_count(name: str, has_unit_coefficients: bool) -> int:
    return 0 if has_unit_coefficients else 1 + len(TERMS[name])


def template(name: str, has_unit_coefficients: bool) -> Programs:
    weighted = ["a0", *(f"a{index}*{term}" for index, term in enumerate(TERMS[name], 1))]
    return parse(" + ".join(TERMS[name] if has_unit_coefficients else weighted), TEMPLATE_INPUTS)
