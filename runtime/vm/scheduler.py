"""From SSA to the machine's steps. A value is stored only if the very next step is not its last use.

Every individual passes through here, and its shape is random, so the code avoids branches: things are always
written, and a position moves on only if they are wanted. Slots form a stack, which suits trees exactly.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gpc.codegen.ir import INSTRUCTION, Code, Indexes
from gpc.codegen.kernels import choose, helper, item
from gpc.codegen.operators import CONSTANT, FIRST_OPERATOR, INPUT
from gpc.codegen.passes.writing import Record
from gpc.runtime.dataset import aligned
from gpc.runtime.frame import CONSTANT_OFFSET, LARGEST_VECTOR_BYTES
from gpc.runtime.vm.steps import ACCUMULATOR, MEMORY, OUTPUT, REGISTERS, SAVE, SCALAR, STEP, handler

_SLOT_BYTES = REGISTERS * LARGEST_VECTOR_BYTES

_HOME = np.dtype([(name, "i8") for name in ("kind", "address", "moves", "last_use")])
_INSTRUCTION_BYTES = INSTRUCTION.itemsize
_UNUSED = -1
_ALL_BITS = -1

helper(handler)


class Plan(NamedTuple):
    steps: NDArray[np.void]
    homes: NDArray[np.void]  # where each value can be read; one more stands for an empty accumulator
    operations: Indexes  # the values that are not leaves
    slots: NDArray[np.uint8]


def empty_plan(instruction_count: int, output_count: int) -> Plan:
    return Plan(
        np.empty(2 * (instruction_count + output_count), STEP),
        np.empty(instruction_count + 1, _HOME),
        np.empty(instruction_count, np.int64),
        aligned((instruction_count + 2) * _SLOT_BYTES, np.uint8),
    )


class _State(NamedTuple):
    position: int  # of the next step
    free_slot: int  # an address
    held: int  # the value in the accumulator


@helper
def schedule(code: Code, outputs: Indexes, frame: Record, plan: Plan) -> None:
    """Write the steps for one program, whose inputs the frame locates."""
    nothing = len(code)
    # The first slot is left out, so that no leaf can lie just below the stack and be taken for its top.
    state = _State(0, _address(plan.slots) + _SLOT_BYTES, nothing)
    for index in range(_place_leaves(code, outputs, frame, plan)):
        value = item(plan.operations, index)
        instruction = item(code, value)
        state = _add_step(plan, state, value, instruction.op, instruction.left, instruction.right)
    for place in range(len(outputs)):
        state = _add_step(plan, state, len(code) + place, OUTPUT, outputs[place], outputs[place])
        item(plan.steps, state.position - 1).right = place
        state = _State(state.position, state.free_slot, nothing)


@helper
def _place_leaves(code: Code, outputs: Indexes, frame: Record, plan: Plan) -> int:
    """Also finds each value's last use, and lists the operations. Returns their number."""
    inputs, column_stride = frame.inputs, frame.column_stride
    constants, count = _address(code) + CONSTANT_OFFSET, 0
    for value in range(len(code)):
        op, left, right, column = code[value].op, code[value].left, code[value].right, code[value].column
        home = plan.homes[value]
        home.kind = MEMORY + (SCALAR - MEMORY) * (op == CONSTANT)
        home.address = choose(
            op == INPUT, inputs + column * column_stride, constants + value * _INSTRUCTION_BYTES
        )
        home.moves = _ALL_BITS * (op == INPUT)
        home.last_use = _UNUSED
        item(plan.homes, left).last_use = item(plan.homes, right).last_use = value
        plan.operations[np.uintp(count)] = value
        count += op >= FIRST_OPERATOR
    for place in range(len(outputs)):
        plan.homes[outputs[place]].last_use = len(code) + place
    plan.homes[len(code)].last_use = _UNUSED
    return count


@helper
def _add_step(plan: Plan, state: _State, now: int, op: int, left: int, right: int) -> _State:
    position, slot, held = state
    left_home, right_home, held_home = item(plan.homes, left), item(plan.homes, right), item(plan.homes, held)
    is_kept = held_home.last_use > now
    if is_kept & ((left == held) | (right == held)):
        plan.steps[position].handler = handler(SAVE, ACCUMULATOR, ACCUMULATOR)
        plan.steps[position].save = slot
        position += 1
    step = item(plan.steps, position)
    step.handler = handler(op, left_home.kind * (left != held), right_home.kind * (right != held))
    step.left, step.left_moves = left_home.address, left_home.moves
    step.right, step.right_moves = right_home.address, right_home.moves
    step.save = held_home.address = slot
    slot = _released(_released(slot + _SLOT_BYTES * is_kept, right_home, now), left_home, now)
    return _State(position + 1, slot, now)


@helper
def _address(array: NDArray[Any]) -> int:
    return int(np.int64(array.ctypes.data))


@helper
def _released(free_slot: int, operand: Record, now: int) -> int:
    is_done_with_top = (operand.address == free_slot - _SLOT_BYTES) & (operand.last_use == now)
    return int(free_slot - _SLOT_BYTES * is_done_with_top)
