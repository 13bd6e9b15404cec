"""Plain linear models as drafts. On few rows they are often right, but luckier formulas crowd them out."""

import numpy as np

from gpc.codegen.builder import Builder
from gpc.codegen.ir import Floats, Programs, concatenate
from gpc.codegen.operators import ADD, MUL
from gpc.data.arrays import TrainingData

_NODES_PER_TERM = 4
_NEW_DIRECTION = 1e-12  # of an input's variance must be left by those before it


def linear_drafts(data: TrainingData, max_size: int) -> Programs:
    """With one input more each time. The inputs should be of ordinary magnitude."""
    columns, roots = forward_selection(data, (max_size - 1) // _NODES_PER_TERM), _roots(data)
    design = roots[:, None] * np.column_stack([np.ones(len(roots)), data.X[:, columns]])
    fits = (
        np.linalg.lstsq(design[:, : count + 1], roots * data.y)[0] for count in range(1, len(columns) + 1)
    )
    return concatenate([_line(columns, coefficients) for coefficients in fits])


def forward_selection(data: TrainingData, most: int) -> list[int]:
    """Each column is the one that most improves a linear model of those before it."""
    roots, columns = _roots(data), list[int]()
    rest, target = roots[:, None] * data.X, roots * data.y
    last, target = roots, target / (np.abs(target).max() or 1.0)
    floors = _NEW_DIRECTION * np.einsum("ij,ij->j", rest, rest)
    for _ in range(min(most, data.X.shape[1], len(data.y) // 3)):
        unit = last / np.linalg.norm(last)
        rest -= np.outer(unit, np.einsum("i,ij->j", unit, rest))
        squares = np.einsum("ij,ij->j", rest, rest)
        gains = np.einsum("i,ij->j", target, rest) ** 2 / np.where(squares > floors, squares, np.inf)
        if not gains.max() > 0:
            break
        columns.append(int(gains.argmax()))
        last = rest[:, columns[-1]]
    return columns


def _roots(data: TrainingData) -> Floats:
    return np.ones(len(data.y)) if data.weights is None else np.sqrt(data.weights / data.weights.max())


def _line(columns: list[int], coefficients: Floats) -> Programs:
    """Of as many columns as there are coefficients after the offset."""
    builder = Builder()
    total = builder.constant(coefficients[0])
    for column, coefficient in zip(columns, coefficients[1:], strict=False):
        total = builder.apply(
            ADD, builder.apply(MUL, builder.constant(coefficient), builder.input(column)), total
        )
    return builder.finish(total)
