"""From SSA to the machine's steps. A value is stored only if the very next step is not its last use.

Every individual passes through here, and its shape is random, so the code avoids branches: a step is always
written, and the position moves on only if it is wanted.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gpc.codegen.ir import INSTRUCTION, Code, Indexes
from gpc.codegen.kernels import helper
from gpc.codegen.operators import CONSTANT, FIRST_OPERATOR, INPUT
from gpc.codegen.passes.writing import Record
from gpc.runtime.frame import CONSTANT_OFFSET
from gpc.runtime.vm.steps import ACCUMULATOR, END, MEMORY, OUTPUT, SAVE, SCALAR, STEP, handler

_HOME = np.dtype([(name, "i8") for name in ("kind", "address", "moves", "last_use")])
_INSTRUCTION_BYTES = INSTRUCTION.itemsize
_UNUSED = -1
_ALL_BITS = -1

helper(handler)


class Plan(NamedTuple):
    steps: NDArray[np.void]
    homes: NDArray[np.void]  # where each value can be read; one more stands for an empty accumulator
    operations: Indexes  # the values that are not leaves
    free_slots: Indexes  # a stack of addresses


def empty_plan(instruction_count: int, output_count: int) -> Plan:
    return Plan(
        np.empty(2 * (instruction_count + output_count) + 1, STEP),
        np.empty(instruction_count + 1, _HOME),
        np.empty(instruction_count + 1, np.int64),
        np.empty(instruction_count + 2, np.int64),
    )


class _Cursor(NamedTuple):
    step: int
    free_count: int


@helper
def schedule(code: Code, outputs: Indexes, frame: Record, slots: NDArray[np.uint8], plan: Plan) -> None:
    """Write the steps for one program. `slots` has a line for each value, and `frame` locates the inputs."""
    operation_count = _place_leaves(code, outputs, frame, plan)
    for slot in range(operation_count + 1):
        plan.free_slots[operation_count - slot] = slots.ctypes.data + slot * slots.shape[1]
    cursor, nothing = _Cursor(0, operation_count + 1), len(code)
    held = nothing
    for value in plan.operations[:operation_count]:
        instruction = code[value]
        cursor = _save_if_needed(plan, cursor, held, value)
        _write_step(plan, cursor.step, instruction.op, instruction.left, instruction.right, held)
        cursor = _release_operands(plan, cursor, code, value, held)
        held = value
    for place in range(len(outputs)):
        cursor = _save_if_needed(plan, cursor, held, len(code) + place)
        _write_step(plan, cursor.step, OUTPUT, outputs[place], outputs[place], held)
        plan.steps[cursor.step].right = place
        cursor, held = _Cursor(cursor.step + 1, cursor.free_count), nothing
    plan.steps[cursor.step].handler = handler(END, ACCUMULATOR, ACCUMULATOR)


@helper
def _place_leaves(code: Code, outputs: Indexes, frame: Record, plan: Plan) -> int:
    """Also finds each value's last use, and lists the operations. Returns their number."""
    count = 0
    for value in range(len(code)):
        instruction, home = code[value], plan.homes[value]
        is_input = instruction.op == INPUT
        column = frame.inputs + instruction.column * frame.column_stride
        constant = np.int64(code.ctypes.data) + value * _INSTRUCTION_BYTES + CONSTANT_OFFSET
        home.kind = SCALAR if instruction.op == CONSTANT else MEMORY
        home.address = column if is_input else constant
        home.moves = _ALL_BITS * is_input
        home.last_use = _UNUSED
        plan.homes[instruction.left].last_use = plan.homes[instruction.right].last_use = value
        plan.operations[count] = value
        count += instruction.op >= FIRST_OPERATOR
    for place in range(len(outputs)):
        plan.homes[outputs[place]].last_use = len(code) + place
    plan.homes[len(code)].last_use = _UNUSED
    return count


@helper
def _save_if_needed(plan: Plan, cursor: _Cursor, held: int, now: int) -> _Cursor:
    step, home = plan.steps[cursor.step], plan.homes[held]
    step.handler = handler(SAVE, ACCUMULATOR, ACCUMULATOR)
    step.left = home.address = plan.free_slots[cursor.free_count - 1]
    is_needed = home.last_use > now
    return _Cursor(cursor.step + is_needed, cursor.free_count - is_needed)


@helper
def _write_step(plan: Plan, position: int, op: int, left: int, right: int, held: int) -> None:
    step, left_home, right_home = plan.steps[position], plan.homes[left], plan.homes[right]
    step.handler = handler(op, left_home.kind * (left != held), right_home.kind * (right != held))
    step.left, step.left_moves = left_home.address, left_home.moves
    step.right, step.right_moves = right_home.address, right_home.moves


@helper
def _release_operands(plan: Plan, cursor: _Cursor, code: Code, value: int, held: int) -> _Cursor:
    left, right, count = code[value].left, code[value].right, cursor.free_count
    plan.free_slots[count] = plan.homes[left].address
    count += _frees_slot(plan, code, left, value, held)
    plan.free_slots[count] = plan.homes[right].address
    count += _frees_slot(plan, code, right, value, held) & (right != left)
    return _Cursor(cursor.step + 1, count)


@helper
def _frees_slot(plan: Plan, code: Code, operand: int, now: int, held: int) -> bool:
    is_stored = (code[operand].op >= FIRST_OPERATOR) & (operand != held)
    return bool(is_stored & (plan.homes[operand].last_use == now))
