import numpy as np
import pytest

from gpc.codegen.ir import outputs_of, verify
from gpc.codegen.operators import BY_NAME, BY_OPCODE, CONSTANT, INPUT
from gpc.codegen.passes.sizes import formula_sizes
from gpc.representations.mep import Chromosomes
from gpc.representations.primitives import Primitives
from gpc.representations.protocol import Parents
from gpc.representations.randomness import new_streams
from gpc.representations.tree import Trees
from gpc.runtime.interpreter import evaluate

ROWS = np.random.default_rng(0).uniform(-2, 2, (7, 3))
COUNT = 60


def leaf(symbol):
    return ROWS[:, symbol["column"]] if symbol["op"] == INPUT else np.full(len(ROWS), symbol["constant"])


def tree_values(tree):
    nodes = iter(tree)

    def subtree():
        node = next(nodes)
        if node["op"] in (INPUT, CONSTANT):
            return leaf(node)
        operator = BY_OPCODE[node["op"]]
        return operator.reference(*[subtree() for _ in range(operator.arity)])

    return [subtree()]


def chromosome_values(genes):
    values = []
    for gene in genes:
        operator = BY_OPCODE.get(gene["op"])
        operands = (gene["left"], gene["right"])[: operator.arity] if operator else ()
        values.append(operator.reference(*(values[at] for at in operands)) if operator else leaf(gene))
    return values


def generations(representation, count=15):
    """Random parents, random expressed outputs and no selection."""
    rng = np.random.default_rng(1)
    genomes = representation.create(new_streams(rng, COUNT))
    for _ in range(count):
        programs = representation.lower(genomes)
        yield genomes, programs
        expressed = np.array([rng.choice(outputs_of(programs, index)) for index in range(COUNT)])
        parents = Parents(genomes, expressed, *rng.integers(COUNT, size=(2, COUNT)))
        genomes = representation.vary(parents, new_streams(rng, COUNT))


@pytest.mark.parametrize(
    ("kind", "decode"),
    [
        (Trees, tree_values),
        (lambda primitives: Chromosomes(primitives, max(primitives.max_size, 8)), chromosome_values),
    ],
)
@pytest.mark.parametrize("operators", [list(BY_NAME), ["sin"], ["add", "mul"], ["div"]])
@pytest.mark.parametrize("max_size", [1, 9, 40])
def test_variation_keeps_genomes_valid_and_lowering_keeps_their_meaning(kind, decode, operators, max_size):
    for genomes, programs in generations(kind(Primitives.of(operators, 3, max_size, fitted=False)), 8):
        verify(programs, 3)
        assert {BY_OPCODE[op].name for op in programs.code["op"] if op in BY_OPCODE} <= set(operators)
        with np.errstate(all="ignore"):
            expected = [line for genome in genomes[:10] for line in decode(genome)]
        actual = evaluate(programs._replace(starts=programs.starts[:11]), ROWS)[: len(expected)]
        np.testing.assert_allclose(actual, expected, rtol=1e-9)


def test_trees_stay_within_the_size_limit():
    trees = Trees(Primitives.of(list(BY_NAME), 3, 20, fitted=True))
    assert max(formula_sizes(programs).max() for _, programs in generations(trees, 40)) == 20
