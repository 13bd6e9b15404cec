"""Cartesian genetic programming (Miller and Thomson) as a representation of your own.

A genome is a row of nodes. Each has a function and two connections to inputs, constants or earlier nodes.
gpc supplies the evaluation, selection, constant fitting, printing and export.
"""

import numpy as np

import gpc
from gpc.extend import CONSTANT, INPUT, Representation, encode, uniforms

GENE = np.dtype([("op", "i4"), ("left", "i4"), ("right", "i4"), ("constant", "f8")])
NODES, CONSTANTS = 30, 4
LEVELS_BACK = 8  # a connection to a node reaches no further back than this
MUTATION_RATE = 0.06


class Cartesian(Representation):
    """A genome has a gene for each input, constant and node, so a gene's place is its value in the IR."""

    def __init__(self, primitives):
        self.functions = np.concatenate([primitives.unary, primitives.binary])
        self.leaves = np.array([INPUT] * primitives.input_count + [CONSTANT] * CONSTANTS)
        self.places = np.arange(len(self.leaves) + NODES)

    def create(self, streams):
        function, left, right, constant = uniforms(streams, 4, len(self.places)).swapaxes(0, 1)
        genomes = np.empty(function.shape, GENE)
        genomes["op"] = self.functions[(function * len(self.functions)).astype(int)]
        genomes["op"][:, : len(self.leaves)] = self.leaves
        genomes["left"], genomes["right"] = self._connection(left), self._connection(right)
        genomes["constant"] = 4 * constant - 2
        return genomes

    def vary(self, parents, streams):
        """Point mutation, which is all that standard CGP uses."""
        children, fresh = parents.genomes[parents.mothers], self.create(streams)
        for field in GENE.names:
            is_hit = uniforms(streams, len(self.places)) < MUTATION_RATE
            children[field][is_hit] = fresh[field][is_hit]
        return children

    def lower(self, genomes):
        """Every node is offered as the output, in place of an output gene."""
        return encode(
            genomes["op"],
            genomes["left"],
            genomes["right"],
            column=self.places,
            constant=genomes["constant"],
            outputs=self.places,
        )

    def store_constants(self, genomes, constants):
        np.copyto(genomes["constant"], constants, where=~np.isnan(constants))

    def _connection(self, draws):
        """Any leaf, or one of the last few nodes."""
        reach = np.clip(self.places - len(self.leaves), 0, LEVELS_BACK)
        choice = (draws * (len(self.leaves) + reach)).astype(int)
        return np.where(choice < len(self.leaves), choice, self.places - 1 - (choice - len(self.leaves)))


if __name__ == "__main__":
    X = np.random.default_rng(0).uniform(1, 3, (200, 3))
    y = 1.5 * X[:, 0] * np.sin(X[:, 1]) + 4
    regressor = gpc.SymbolicRegressor(representation=Cartesian, random_state=0).fit(X, y)
    print(regressor.model_)
    print(regressor.model_.to_c(name="law").source)
