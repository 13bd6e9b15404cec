"""GEP's operators and lowering."""

import naive
import numpy as np
import pytest

from gpc.codegen.ir import verify
from gpc.codegen.operators import CONSTANT
from gpc.genomes import Karva, Stroganoff
from gpc.representations.gep import KarvaChromosomes, functions_of
from gpc.representations.parameters import GepParameters, StroganoffParameters
from gpc.representations.protocol import Parents
from gpc.representations.randomness import new_streams
from gpc.runtime.interpreter import evaluate

X = np.random.default_rng(0).uniform(0.5, 1.5, (5, 3))
INPUTS = ("x0", "x1", "x2")
OPERATORS = ["add", "sub", "mul", "div", "sqrt", "sin"]
RATES = (  # noqa: SIM905
    "mutation inversion is_transposition ris_transposition gene_transposition one_point two_point "
    "gene_recombination dc_mutation dc_inversion dc_transposition constant_mutation"
).split()
COUNT = 200


def family(only, kind=GepParameters, rate=1.0, **shape):
    """Mothers, fathers and children by gene and locus, where only one operator is at work."""
    parameters = kind.resolve(dict.fromkeys(RATES, 0) | {only: rate} | shape)
    representation, rng = KarvaChromosomes(OPERATORS, 3, parameters), np.random.default_rng(1)
    genomes, members = representation.create(new_streams(rng, COUNT)), np.arange(COUNT)
    children = representation.vary(
        Parents(genomes, members, members, members[::-1].copy()), new_streams(rng, COUNT)
    )
    layout = representation.layout
    return layout, *(
        each.reshape(COUNT, layout.genes, layout.width) for each in (genomes, genomes[::-1], children)
    )


@pytest.mark.parametrize("only", RATES)
@pytest.mark.parametrize("kind", [GepParameters, StroganoffParameters])
@pytest.mark.parametrize(("head", "genes"), [(1, 1), (2, 2), (7, 3)])
def test_each_operator_keeps_chromosomes_valid(only, kind, head, genes):
    layout, mothers, _, children = family(only, kind, head=head, genes=genes)
    heads, tails, dc, _ = np.split(children["symbol"], [head, 2 * head + 1, layout.array_start], axis=2)
    assert dc.shape[2] == (6 * head if kind is StroganoffParameters else head + 1)
    assert heads.min() >= 0
    assert tails.min() >= layout.function_count
    assert max(heads.max(), tails.max()) < layout.symbol_count
    assert 0 <= dc.min() <= dc.max() < layout.width - layout.array_start
    assert (mothers["symbol"][:, :, 0] < layout.function_count).all()
    assert head == 1 or (children != mothers).any()


@pytest.mark.parametrize(
    ("only", "domain"),
    [
        *((name, slice(0, 6)) for name in ("inversion", "ris_transposition")),
        ("is_transposition", slice(1, 6)),
        ("mutation", slice(0, 13)),
        *((name, slice(13, 20)) for name in ("dc_mutation", "dc_inversion", "dc_transposition")),
        ("constant_mutation", slice(20, 27)),
    ],
)
def test_each_operator_changes_all_of_its_domain_and_nothing_else(only, domain):
    _, mothers, _, children = family(only)
    assert np.flatnonzero((children != mothers).any(axis=(0, 1))).tolist() == list(range(27))[domain]


def test_mutation_hits_symbols_at_its_rate():
    layout, mothers, _, children = family("mutation", rate=0.2)
    terminals = layout.symbol_count - layout.function_count
    assert (children != mothers)[:, :, 6:13].mean() == pytest.approx(0.2 * (1 - 1 / terminals), abs=0.02)


def changed_heads(only):
    _, mothers, _, children = family(only)
    for mother, child in zip(mothers["symbol"], children["symbol"], strict=True):
        changed = np.flatnonzero((mother != child).any(axis=1))
        assert len(changed) <= 1
        yield from ((mother, mother[gene, :6].tolist(), child[gene, :6].tolist()) for gene in changed)


def test_inversion_reverses_one_stretch():
    for _, old, new in changed_heads("inversion"):
        assert any(new == old[:i] + old[i:j][::-1] + old[j:] for i in range(6) for j in range(i, 7))


@pytest.mark.parametrize(("only", "sites"), [("is_transposition", range(1, 6)), ("ris_transposition", [0])])
def test_transposition_inserts_a_stretch_of_the_chromosome(only, sites):
    for mother, old, new in changed_heads(only):
        stretches = [gene[i:13][:n].tolist() for gene in mother for i in range(13) for n in (1, 2, 3)]
        assert any(new == (old[:at] + stretch + old[at:])[:6] for stretch in stretches for at in sites)
        assert new[0] < len(OPERATORS)


def test_gene_transposition_moves_a_gene_to_the_front():
    _, mothers, _, children = family("gene_transposition")
    for mother, child in zip(mothers, children, strict=True):
        assert any((child == mother[order]).all() for order in ([1, 0, 2], [2, 0, 1]))


@pytest.mark.parametrize("only", ["one_point", "two_point", "gene_recombination"])
def test_recombination_takes_one_stretch_from_the_father(only):
    layout, *relatives = family(only)
    for mother, father, child in zip(*(each.reshape(COUNT, -1) for each in relatives), strict=True):
        changed = np.flatnonzero(child != mother)
        first, stop = (changed[0], changed[-1] + 1) if len(changed) else (0, 0)
        if only == "one_point":
            stop = len(child)
        if only == "gene_recombination":
            first = first // layout.width * layout.width
            stop = first + layout.width
        assert (child == np.concatenate([mother[:first], father[first:stop], mother[stop:]])).all()


@pytest.mark.parametrize(
    ("kind", "notation", "given"),
    [
        (GepParameters, Karva, {"head": 5}),
        (GepParameters, Karva, {"head": 12, "genes": 2, "linking": "mul"}),
        (StroganoffParameters, Stroganoff, {"head": 4}),
        (StroganoffParameters, Stroganoff, {"head": 3, "unit_coefficients": True, "linking": "sub"}),
    ],
)
def test_lowering_agrees_with_a_naive_decoder(kind, notation, given):
    parameters = kind.resolve(given)
    representation = KarvaChromosomes(OPERATORS, 3, parameters)
    genomes = representation.create(new_streams(np.random.default_rng(2), 100))
    programs, functions = representation.lower(genomes), functions_of(parameters, OPERATORS)
    verify(programs, 3)
    for loci, values in zip(genomes, evaluate(programs, X)[programs.output_starts[1:] - 1], strict=True):
        written = notation.of_loci(loci, representation.layout, functions, INPUTS, parameters.linking)
        with np.errstate(all="ignore"):
            np.testing.assert_allclose(values, naive.karva(str(written), X), rtol=1e-9)
        np.testing.assert_array_equal(notation.parse(str(written), INPUTS).to_model().predict(X), values)


@pytest.mark.parametrize("kind", [GepParameters, StroganoffParameters])
def test_fitted_constants_come_back_from_the_chromosome(kind):
    representation, rng = KarvaChromosomes(OPERATORS, 3, kind()), np.random.default_rng(3)
    for genome in representation.create(new_streams(rng, 30))[:, None]:
        before = representation.lower(genome).code
        fitted = np.where(rng.random(len(before)) < 0.5, np.nan, rng.random(len(before)))
        representation.store_constants(genome, fitted[None])
        expected = np.where(np.isnan(fitted) | (before["op"] != CONSTANT), before["constant"], fitted)
        np.testing.assert_array_equal(representation.lower(genome).code["constant"], expected)
