import numpy as np
import pytest

from gpc.codegen.ir import verify
from gpc.codegen.operators import BY_OPCODE
from gpc.codegen.parser import parse
from gpc.data.arrays import training_data
from gpc.laws.forms import END, MOST_PARTS, PLAIN, Alphabet
from gpc.laws.lowering import lower
from gpc.laws.reading import forms_of
from gpc.laws.symmetry import find_reduction
from gpc.laws.variation import blank_forms, round_exponents, vary
from gpc.representations.randomness import new_streams
from gpc.runtime.choice import open_backend
from gpc.runtime.interpreter import evaluate
from gpc.search.settings import Settings

NAMES = ["a", "b", "c", "signed"]
X = np.random.default_rng(0).uniform([1, 1, 3, -1], [2, 2, 5, 1], (40, 4))
ALPHABET = Alphabet.of(Settings().operator_names(), X)
SCALED = X / np.exp(ALPHABET.log_scales)


def naive_sum(parts, depth):
    total = 0
    while parts and parts[0]["depth"][0] == depth:
        term = parts.pop(0)
        value = term["number"][0] * (SCALED ** term["number"][1:]).prod(axis=1)
        while parts and parts[0]["depth"][0] == depth + 1:
            factor = parts.pop(0)[0]
            inside = naive_sum(parts, depth + 2)
            inside = (
                inside if factor["function"] == PLAIN else BY_OPCODE[factor["function"]].reference(inside)
            )
            value = value * inside ** factor["number"]
        total = total + value
    return total


def generations(count):
    rng, forms = np.random.default_rng(1), blank_forms(60, ALPHABET)
    for _ in range(count):
        vary(
            forms,
            np.take(forms, rng.permutation(len(forms)), axis=0),
            ALPHABET,
            0.3,
            new_streams(rng, len(forms)),
        )
        yield forms


def test_variation_keeps_forms_valid():
    longest = 0
    for forms in generations(300):
        depths = forms["depth"][:, :, 0]
        assert (depths[:, 0] == 0).all()
        assert (depths[:, -1] == END).all()
        assert (np.diff(depths)[depths[:, :-1] != END] <= 1).all()
        assert (np.diff(depths)[(depths[:, :-1] % 2 == 1) & (depths[:, :-1] != END)] == 1).all()
        assert (depths[:, 1:][depths[:, :-1] == END] == END).all()
        verify(lower(forms, has_logs=True).programs, 8)
        longest = max(longest, (depths != END).sum(axis=1).max())
    assert longest == MOST_PARTS


@pytest.mark.parametrize("has_logs", [False, True])
def test_lowering_agrees_with_a_naive_decoder(has_logs):
    agreements = []
    for forms in generations(8):
        values = evaluate(lower(forms, has_logs).programs, np.hstack([SCALED, np.log(np.abs(SCALED))]))
        for form, line in zip(forms, values, strict=True):
            with np.errstate(all="ignore"):
                expected = naive_sum(list(form), 0)
            if (np.abs(expected) < 1e6).all() and np.isfinite(line).all():
                agreements.append(np.allclose(line, expected, rtol=1e-6, atol=1e-6))
    assert len(agreements) > 300
    assert np.mean(agreements) > 0.98  # the rest are sines of huge numbers


@pytest.mark.parametrize(
    "formula",
    ["2*a/sqrt(1 - (b/c)**2)", "-(a + signed)**3*exp(-1.5*b**1.37) + 4", "sin(a - b)**2/(3*(c + 1))"],
)
def test_a_formula_becomes_a_form_with_its_values(formula):
    program = parse(formula, NAMES)
    forms = forms_of(program, ALPHABET)
    round_exponents(forms, ALPHABET, np.zeros(1))
    np.testing.assert_allclose(
        evaluate(lower(forms, False).programs, SCALED), evaluate(program, X), rtol=1e-12
    )


@pytest.mark.parametrize(
    ("formula", "groups"),
    [
        ("a**2*tanh(a*b/c)*signed", 1),
        ("c*sin(signed)/(1 + a/b**2)", 2),
        ("sin(a) + exp(b) + c**2 + tanh(signed)", None),
    ],
)
def test_a_reduction_has_the_fewest_groups_that_fix_the_target(formula, groups):
    program = parse(formula, NAMES)
    y = evaluate(program, X)[0]
    reduction = find_reduction(program, training_data(X, y), 1e-5, open_backend("interpreter"))
    assert (reduction and len(reduction.groups)) == groups
    if reduction:
        logs = (
            np.log(np.abs(X[:1])) + np.linalg.svd(reduction.groups)[2][groups:]
        )  # all with the groups of row 0
        rows = np.exp(logs) * np.sign(X[0])
        np.testing.assert_allclose(
            evaluate(program, rows)[0] / reduction.apply(rows)[1], y[0] / reduction.apply(X)[1][0]
        )
