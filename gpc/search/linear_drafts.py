"""Plain linear models as drafts. On few rows they are often right, but luckier formulas crowd them out."""

import numpy as np

from gpc.codegen.builder import Builder
from gpc.codegen.ir import Floats, Programs, concatenate
from gpc.codegen.operators import ADD, MUL
from gpc.data.arrays import TrainingData

_NODES_PER_TERM = 4
_NEW_DIRECTION = 1e-12  # of an input's variance must be left by those before it


def linear_drafts(data: TrainingData, max_size: int) -> Programs:
    """By forward selection, with one input more each time. The inputs should be of ordinary magnitude."""
    roots = np.ones(len(data.y)) if data.weights is None else np.sqrt(data.weights / data.weights.max())
    design = np.column_stack([roots, roots[:, None] * data.X])
    columns, rest, residual = [0], design.copy(), roots * data.y
    scaled = residual / (np.abs(residual).max() or 1.0)
    drafts, floors = list[Programs](), _NEW_DIRECTION * np.square(design).sum(axis=0)
    for _ in range(min((max_size - 1) // _NODES_PER_TERM, data.X.shape[1], len(data.y) // 3)):
        unit = rest[:, columns[-1]] / np.linalg.norm(rest[:, columns[-1]])
        rest -= np.outer(unit, np.einsum("i,ij->j", unit, rest))
        squares = np.square(rest).sum(axis=0)
        gains = np.einsum("i,ij->j", scaled, rest) ** 2 / np.where(squares > floors, squares, np.inf)
        if not gains.max() > 0:
            break
        columns.append(int(gains.argmax()))
        drafts.append(_line(columns[1:], np.linalg.lstsq(design[:, columns], residual)[0]))
    return concatenate(drafts)


def _line(columns: list[int], coefficients: Floats) -> Programs:
    builder = Builder()
    total = builder.constant(coefficients[0])
    for column, coefficient in zip(columns, coefficients[1:], strict=True):
        total = builder.apply(
            ADD, builder.apply(MUL, builder.constant(coefficient), builder.input(column - 1)), total
        )
    return builder.finish(total)
