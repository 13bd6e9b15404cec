"""`gpc tinygp`."""

from __future__ import annotations

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from gpc.cli.arguments import ModelOutput, check_output
from gpc.cli.output import note, write
from gpc.codegen.errors import InputError
from gpc.representations.parameters import TreeParameters
from gpc.search.settings import Settings

if TYPE_CHECKING:
    from gpc.classic.tinygp import TinyGp

_USUAL_FILE = Path("problem.dat")
_UNSEEDED = -1
_NOT_SOLVED = 1
_PRINTED_NAMES = {
    "MAX_LEN": "max_length",
    "POPSIZE": "population",
    "DEPTH": "depth",
    "CROSSOVER_PROB": "crossover",
    "PMUT_PER_NODE": "mutation",
    "MIN_RANDOM": "min_constant",
    "MAX_RANDOM": "max_constant",
    "GENERATIONS": "generations",
    "TSIZE": "tournament",
}


def _option(purpose: str, *flags: str) -> Any:
    return typer.Option(*flags, metavar="N", help=purpose)


def tinygp(
    context: typer.Context,
    arguments: Annotated[
        list[str] | None,
        typer.Argument(metavar="[SEED] [FILE]", help="By default no seed, and problem.dat."),
    ] = None,
    max_length: Annotated[
        int, _option("The most nodes in a program.", "--max-len")
    ] = TreeParameters.max_length,
    population: Annotated[int, _option("Programs.", "--popsize")] = TreeParameters.population,
    depth: Annotated[int, _option("The greatest depth of a first program.")] = TreeParameters.depth,
    crossover: Annotated[
        float, _option("The share of crossovers.", "--crossover-prob")
    ] = TreeParameters.crossover,
    mutation: Annotated[
        float, _option("A node's chance in a mutation.", "--pmut-per-node")
    ] = TreeParameters.mutation,
    generations: Annotated[int, _option("The first one among them.")] = TreeParameters.generations,
    tournament: Annotated[int, _option("The size of a tournament.", "--tsize")] = TreeParameters.tournament,
    output: ModelOutput = None,
) -> int:
    """Run TinyGP on its data file. The exit status is 1 if the problem is not solved."""
    from gpc.data.tinygp import read_tinygp

    seed, path = _seed_and_file(arguments or [])
    if output is not None:
        check_output(output, path)
    data, constants, unused_lines = read_tinygp(path)
    flags = {name: value for name, value in context.params.items() if name in _PRINTED_NAMES.values()}
    settings = Settings("tree", True, flags | constants, random_state=seed if seed >= 0 else None).seeded()
    _check(settings, context)
    if unused_lines:
        note(f"Using the first {len(data.y)} cases, as NFITCASES says; {unused_lines} more line(s) follow.")

    from gpc.classic.algorithm import Problem
    from gpc.classic.tinygp import TinyGp
    from gpc.cli.searching import noting_compilation
    from gpc.search.fit import classic_model

    parameters = TreeParameters.resolve(settings.given_parameters())
    algorithm = TinyGp(Problem(data, parameters.operators), parameters, settings.random_state)
    write(f"-- TINY GP (gpc version) --\n\nSEED={seed}")
    for printed, name in _PRINTED_NAMES.items():
        write(f"{printed}={getattr(parameters, name)}")
    write("-" * 34)
    with noting_compilation():
        while algorithm.generation < generations and not algorithm.is_solved:
            algorithm.run(algorithm.generation + 1)
            _write_generation(algorithm)
        if output is not None:
            classic_model(algorithm, settings).save(output)
    write("PROBLEM SOLVED" if algorithm.is_solved else "PROBLEM *NOT* SOLVED")
    return 0 if algorithm.is_solved else _NOT_SOLVED


def _check(settings: Settings, context: typer.Context) -> None:
    """A fault names the flag, where the library would name the parameter."""
    try:
        settings.check()
    except InputError as error:
        flags = {parameter.name: parameter.opts[0] for parameter in context.command.params}
        name, _, cause = str(error).partition(" ")
        raise InputError(f"{flags.get(name, name)} {cause}") from None


def _seed_and_file(arguments: list[str]) -> tuple[int, Path]:
    """Options that the parser does not know arrive here, since a negative seed looks like one."""
    is_whole = [bool(re.fullmatch(r"[-+]?\d{1,30}", argument)) for argument in arguments]
    for argument, is_number in zip(arguments, is_whole, strict=True):
        if argument.startswith("-") and not is_number:
            raise InputError(f"no such option: {argument}")
    match arguments:
        case []:
            return _UNSEEDED, _USUAL_FILE
        case [only]:
            return (
                (int(only), _USUAL_FILE)
                if is_whole[0] and not Path(only).exists()
                else (_UNSEEDED, Path(only))
            )
        case [seed, file] if is_whole[0]:
            return int(seed), Path(file)
    raise InputError(f"tinygp takes a whole number for the seed and then a file, not {' '.join(arguments)!r}")


def _write_generation(algorithm: TinyGp) -> None:
    record = algorithm.history[-1]
    write(
        f"Generation={record['generation']} Avg Fitness={record['mean_fitness']} "
        f"Best Fitness={record['best_fitness']} Avg Size={record['mean_size']}"
    )
    write(f"Best Individual: {algorithm.best().infix()}")
