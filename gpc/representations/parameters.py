"""The parameters of each representation and of its published algorithm."""

import re
from dataclasses import dataclass
from typing import Any

from gpc.codegen.errors import check_choice
from gpc.representations.fields import Parameters, number, one_of, rate, require

POLYNOMIAL_NAMES = tuple(f"F{index}" for index in range(1, 17))
LINKS = ("add", "sub", "mul", "div", "min", "max")

_LARGEST_POPULATION = 100_000_000
_LONGEST = 100_000  # which a model can still hold
MOST_LOCI = 10_000  # in a head, a chromosome or an array of constants
LARGEST_CONSTANT = 1e100


def _population(default: int, least: int = 2) -> Any:
    return number(default, least, _LARGEST_POPULATION, classic=True)


def _generations(default: int) -> Any:
    return number(default, 1, classic=True)


@dataclass(frozen=True)
class Common(Parameters):
    population: int = _population(100)
    generations: int = _generations(100)  # the random first one among them
    min_constant: float = number(0.0, classic=True)
    max_constant: float = number(1.0, classic=True)

    def check(self) -> None:
        require(self.min_constant <= self.max_constant, "min_constant must not exceed max_constant")
        reach = max(-self.min_constant, self.max_constant)
        require(reach <= LARGEST_CONSTANT, f"random constants must lie within ±{LARGEST_CONSTANT:g}")


@dataclass(frozen=True)
class TreeParameters(Common):
    operators = ("add", "sub", "mul", "pdiv")

    population: int = _population(100_000, least=1)
    depth: int = number(5, 1, 60, classic=True)
    max_length: int = number(10_000, 3, _LONGEST, classic=True)
    tournament: int = number(2, 1, 10_000, classic=True)
    crossover: float = rate(0.9, classic=True)
    mutation: float = rate(0.05, classic=True)
    constants: int = number(100, 0, MOST_LOCI, classic=True)
    min_constant: float = number(-5.0, classic=True)
    max_constant: float = number(5.0, classic=True)
    precision: float = number(1e-5, 0, classic=True)


@dataclass(frozen=True)
class MepParameters(Common):
    genes: int = number(50, 1, MOST_LOCI)
    loop: str = one_of("steady", "generational", classic=True)
    subpopulations: int = number(2, 1, 10_000, classic=True)  # each of `population`
    crossover: float = rate(0.9, classic=True)
    cuts: str = one_of("uniform", "one", "two", classic=True)
    mutation: float = rate(0.01, classic=True)
    mutated_genes: int = number(0, 0, MOST_LOCI, classic=True)  # redrawn in every child, besides `mutation`
    operator_share: float = rate(0.5, classic=True)
    constant_share: float = rate(0.1, classic=True)
    constants: int = number(5, 0, MOST_LOCI, classic=True)
    precision: float = number(1e-5, 0, classic=True)

    @classmethod
    def in_shared_search(cls, max_size: int) -> dict[str, Any]:
        return {"genes": min(max(max_size, 8), 128)}

    def check(self) -> None:
        super().check()
        shares = self.operator_share + self.constant_share * (self.constants > 0)
        require(shares <= 1, "operator_share and constant_share must not exceed 1 together")


@dataclass(frozen=True)
class GepParameters(Common):
    head: int = number(6, 1, MOST_LOCI)
    genes: int = number(3, 1, 100)
    linking: str = one_of(*LINKS)
    constants: int = number(10, 0, MOST_LOCI, classic=True)  # in each gene's array
    min_constant: float = number(-10.0)
    max_constant: float = number(10.0)
    mutation: float = rate(0.044)
    inversion: float = rate(0.1)
    is_transposition: float = rate(0.1)
    ris_transposition: float = rate(0.1)
    transposon_length: int = number(3, 1, MOST_LOCI)  # the longest
    gene_transposition: float = rate(0.1)
    one_point: float = rate(0.3)
    two_point: float = rate(0.3)
    gene_recombination: float = rate(0.1)
    dc_mutation: float = rate(0.044)
    dc_inversion: float = rate(0.1)
    dc_transposition: float = rate(0.1)
    constant_mutation: float = rate(0.01)
    population: int = _population(50)
    generations: int = _generations(1000)
    founders: int = number(0, 0, _LARGEST_POPULATION, classic=True)  # 0: a whole unscreened population
    error: str = one_of("absolute", "relative", classic=True)
    selection_range: float = number(100.0, 0, LARGEST_CONSTANT, classic=True)
    precision: float = number(0.01, 0, classic=True)

    @classmethod
    def in_shared_search(cls, max_size: int) -> dict[str, Any]:
        return {"head": max(2, max_size // 7), "genes": 4, "min_constant": -2.0, "max_constant": 2.0}

    def check(self) -> None:
        super().check()
        require(self.founders <= self.population, "there cannot be more founders than the population holds")
        require(self.precision < self.selection_range, "precision must be less than selection_range")


@dataclass(frozen=True)
class StroganoffParameters(GepParameters):
    """The enhanced multigenic system."""

    polynomials: str = "F1-F16"
    unit_coefficients: bool = False
    head: int = number(7, 1, MOST_LOCI)
    constants: int = number(40, 1, MOST_LOCI, classic=True)
    min_constant: float = number(-1.0)
    max_constant: float = number(1.0)
    dc_mutation: float = rate(0.06)
    population: int = _population(100)
    generations: int = _generations(5000)
    error: str = one_of("relative", "absolute", classic=True)
    selection_range: float = number(1000.0, 0, LARGEST_CONSTANT, classic=True)
    precision: float = number(0.0, 0, classic=True)

    @classmethod
    def in_shared_search(cls, max_size: int) -> dict[str, Any]:
        return {"head": max(1, max_size // 25), "genes": 4}

    def check(self) -> None:
        super().check()
        require(bool(self.polynomial_names()), f"polynomials names none: {self.polynomials!r}")

    def polynomial_names(self) -> list[str]:
        """From a list of names and ranges, such as "F1-F4 F9"."""
        chosen: set[str] = set()
        for span in re.findall(r"[^\s,+]+", self.polynomials):
            first, _, last = span.partition("-")
            for name in (first, last or first):
                check_choice("polynomial", name, POLYNOMIAL_NAMES)
            low, high = sorted(map(POLYNOMIAL_NAMES.index, (first, last or first)))
            chosen.update(POLYNOMIAL_NAMES[low : high + 1])
        return [name for name in POLYNOMIAL_NAMES if name in chosen]


@dataclass(frozen=True)
class PipeParameters(Common):
    operators = ("add", "sub", "mul", "exp", "sin", "cos", "pdiv", "plog")  # in the order of the table

    population: int = _population(10, least=1)  # PS
    generations: int = _generations(10_000)
    terminal_probability: float = number(0.8, 0.01, 0.99)  # P_T
    learning_rate: float = number(0.01, 1e-9, 1)  # lr
    learning_step: float = number(0.1, 1e-9, 1)  # the share of lr by which a probability rises at a time
    epsilon: float = number(1e-6, 1e-300)
    elitist_probability: float = number(0.01, 0, 0.99)  # P_el
    mutation_probability: float = rate(0.4)  # P_M
    mutation_rate: float = rate(0.4)  # mr
    constant_threshold: float = rate(0.3)  # T_R
    prune_threshold: float = number(0.999999, 0.5, 1)  # T_P
    min_constant: float = number(0.0)
    max_constant: float = number(1.0)
    max_length: int = number(1000, 1, _LONGEST, classic=True)
    precision: float = number(1e-5, 0, classic=True)

    @classmethod
    def in_shared_search(cls, max_size: int) -> dict[str, Any]:
        """It has a few hundred large generations, and not thousands of small ones."""
        return {"max_length": max_size, "terminal_probability": 0.6, "elitist_probability": 0.3}


PARAMETERS: dict[str, type[Common]] = {
    "tree": TreeParameters,
    "mep": MepParameters,
    "gep": GepParameters,
    "stroganoff": StroganoffParameters,
    "pipe": PipeParameters,
}
