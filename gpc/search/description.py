"""How much a formula must explain to be believed: what a search could gain by suiting it to noise."""

import math

import numpy as np

from gpc.codegen.ir import Floats, Programs
from gpc.codegen.operators import ADD, CONSTANT, INPUT, MUL, NEG, OPCODES, SUB
from gpc.codegen.passes.sizes import weighted_sizes
from gpc.search.rules import Rules

# In nats.
_OPERATION, _LINEAR_STEP, _LEAST_FOR_A_CONSTANT = 3.0, 0.2, 1.0
_FREE_FOR_A_CONSTANT = 2.0  # of the logarithm of the rows
_FEW_ROWS = 250  # well below this, what is not linear extrapolates badly
_INPUT_SHARE = 0.6  # of the logarithm of the inputs, since they are seldom independent
_WAVES, _WAVE_SHARE = (OPCODES["sin"], OPCODES["cos"]), 0.5  # a frequency can be tuned to the rows
_STEPS_PER_NAT = 1000


def description_lengths(formulas: Programs, rules: Rules, row_count: float, input_count: int) -> Floats:
    """In nats, for one-output programs. What an operator costs beyond a node counts as operations."""
    surcharges, formulas = rules.surcharges(formulas), rules.macros.with_calls(formulas)
    ops, log_rows = formulas.code["op"], math.log(row_count)
    firsts, is_constant = np.repeat(formulas.starts[:-1], np.diff(formulas.starts)), ops == CONSTANT
    has_constant = is_constant[firsts + formulas.code["left"]] | is_constant[firsts + formulas.code["right"]]
    nats = np.full(len(ops), _OPERATION + _FEW_ROWS / row_count)
    nats[np.isin(ops, (ADD, SUB, NEG)) | ((ops == MUL) & has_constant)] = _LINEAR_STEP
    nats[np.isin(ops, _WAVES)] += _WAVE_SHARE * log_rows
    nats[ops == INPUT] = _INPUT_SHARE * math.log(input_count)
    nats[is_constant] = max(log_rows - _FREE_FOR_A_CONSTANT, _LEAST_FOR_A_CONSTANT)
    steps = weighted_sizes(formulas, (nats * _STEPS_PER_NAT).astype(np.int64))
    return steps / _STEPS_PER_NAT + _OPERATION * surcharges
