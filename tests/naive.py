"""Decoders of written genomes that share nothing with gpc, straight from the published definitions."""

import re

import numpy as np

FUNCTIONS = {
    "+": (2, np.add),
    "-": (2, np.subtract),
    "*": (2, np.multiply),
    "/": (2, np.divide),
    "%": (2, lambda a, b: np.where(abs(b) <= 0.001, a, a / b)),
    "plog": (1, lambda a: np.where(abs(a) <= 0.001, 0, np.log(abs(a)))),
    "sqrt": (1, np.sqrt),
    "exp": (1, np.exp),
    "sin": (1, np.sin),
    "cos": (1, np.cos),
}
LINKS = {"add": np.add, "sub": np.subtract, "mul": np.multiply, "max": np.maximum}

# The terms of F1 to F16: x1, x2, their product, and the squares X1 and X2.
POLYNOMIALS = "12p 12 12XY 1pX 1Y 12X 1XY XY 12pXY 12pX 1pXY pXY 1pY 1p p pX".split()  # noqa: SIM905


def terminal(word, X):
    return X[:, int(word[1:])] if word.startswith("x") else np.full(len(X), float(word))


def prefix(text, X):
    words = iter(text.split())

    def subtree():
        word = next(words)
        if word not in FUNCTIONS:
            return terminal(word, X)
        arity, function = FUNCTIONS[word]
        return function(*[subtree() for _ in range(arity)])

    return subtree()


def listing(text, X):
    """The value of every gene."""
    values = []
    for _, word, *addresses in (line.split() for line in text.splitlines() if "output" not in line):
        operands = [values[int(address) - 1] for address in addresses]
        values.append(FUNCTIONS[word][1](*operands) if operands else terminal(word, X))
    return values


def karva(text, X):
    """For the dotted form."""
    chromosome, *lines = text.splitlines()
    settings = dict(line.split(" = ") for line in lines)
    result = None
    for number, (gene, dc) in enumerate(re.findall(r"(\S*\.\S*)(?: ([r\d]+)(?!\S))?", chromosome), 1):
        array = settings.get(f"C{number}", "{}")[1:-1].split(",")
        constants = [float(array[int(index)]) for index in re.findall(r"\d+" if "r" in dc else r"\d", dc)]
        value = _gene(gene.split("."), constants, X)
        result = value if result is None else LINKS[settings.get("linking", "add")](result, value)
    return result


def _gene(words, constants, X):
    children, taken = [], 1
    while len(children) < taken:
        word = words[len(children)]
        arity = FUNCTIONS[word][0] if word in FUNCTIONS else 2 * word.startswith("F")
        children.append(range(taken, taken + arity))
        taken += arity

    def node(position):
        word, operands = words[position], [node(child) for child in children[position]]
        if word == "?":
            return np.full(len(X), constants[words[:position].count("?")])
        if word.startswith("F"):
            first = 6 * sum(later.startswith("F") for later in words[position + 1 : taken])
            return _polynomial(int(word[1:]), constants[first:] or [0, 1, 1, 1, 1, 1], *operands)
        return FUNCTIONS[word][1](*operands) if operands else terminal(word, X)

    return node(0)


def _polynomial(number, coefficients, x1, x2):
    terms = {"1": x1, "2": x2, "p": x1 * x2, "X": x1 * x1, "Y": x2 * x2}
    weighted = (a * terms[term] for a, term in zip(coefficients[1:], POLYNOMIALS[number - 1], strict=False))
    return sum(weighted, coefficients[0])
