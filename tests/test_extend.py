"""A user's own representation."""

import numpy as np
import pytest

from gpc import InputError, SymbolicRegressor
from gpc.extend import INPUT, Representation, encode, uniforms

X = np.random.default_rng(0).uniform(1, 2, (40, 3))


class Pairs(Representation):
    """One operator on two inputs."""

    def __init__(self, primitives):
        self.primitives = primitives

    def create(self, streams):
        counts = [self.primitives.input_count] * 2 + [len(self.primitives.binary)]
        return (uniforms(streams, 3) * counts).astype(int)

    def vary(self, parents, streams):
        return self.create(streams)

    def lower(self, genomes):
        ops = np.where([False, False, True], self.primitives.binary[genomes[:, 2:]], INPUT)
        return encode(ops, left=0, right=1, column=genomes, constant=0, outputs=[2])

    def store_constants(self, genomes, constants):
        assert len(genomes) == len(constants)


def fitted(representation, **options):
    options = {"representation": representation, "max_evaluations": 2000, "random_state": 0} | options
    return SymbolicRegressor(**options).fit(X, 3 * X[:, 2] / X[:, 0]).model_


def test_it_gets_the_whole_search():
    model = fitted(Pairs, n_jobs=1)
    assert (str(model), model.settings["representation"]) == ("3*x2/x0", "Pairs")
    assert fitted(Pairs, n_jobs=3) == model


class BeyondTheInputs(Pairs):
    def lower(self, genomes):
        return super().lower(genomes + np.array([3, 0, 0]))


class TooFew(Pairs):
    def vary(self, parents, streams):
        return self.create(streams)[1:]


@pytest.mark.parametrize(
    ("representation", "cause"),
    [(BeyondTheInputs, "input that does not exist"), (TooFew, "vary must give"), (str, "must derive from")],
)
def test_its_mistakes_never_reach_native_code(representation, cause):
    with pytest.raises(InputError, match=cause):
        fitted(representation)
