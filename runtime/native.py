"""From LLVM text to a function in memory, for a given CPU."""

import ctypes
import functools
from dataclasses import dataclass
from typing import Any

from llvmlite import binding

from gpc.codegen.emit.llvm_function import FUNCTION_NAME, VectorUnit

SIGNATURE = ctypes.CFUNCTYPE(None, ctypes.c_void_p)
_VECTOR_BYTES = {"avx512f": 64, "avx2": 32}
_BASELINE_VECTOR_BYTES = 16  # SSE2 and NEON

binding.initialize_native_target()
binding.initialize_native_asmprinter()


@dataclass(frozen=True)
class Cpu:
    triple: str
    name: str
    features: str  # as LLVM spells them: "+avx2,-avx512f"

    @property
    def vector_unit(self) -> VectorUnit:
        present = self.features.split(",")
        widths = [width for feature, width in _VECTOR_BYTES.items() if f"+{feature}" in present]
        return VectorUnit(
            register_bytes=max(widths, default=_BASELINE_VECTOR_BYTES),
            has_fma="+fma" in present or self.triple.startswith(("aarch64", "arm64")),
            has_ldexp="+avx512f" in present,
        )


@functools.cache
def host_cpu() -> Cpu:
    features = binding.get_host_cpu_features().flatten()
    return Cpu(binding.get_process_triple(), binding.get_host_cpu_name(), features)


def object_code(text: str, cpu: Cpu) -> bytes:
    """No optimising passes are run: the text is vector code already, and they would triple the time."""
    # A context keeps every constant that it has seen, so each module gets its own.
    with binding.create_context() as context, binding.parse_assembly(text, context) as module:
        machine = _shared_machine(cpu)
        module.triple, module.data_layout = cpu.triple, str(machine.target_data)
        return bytes(machine.emit_object(module))


class NativeFunction:
    """`void run(void *)`. The code is freed with this object, so hold it for as long as the code runs."""

    def __init__(self, code: bytes, cpu: Cpu) -> None:
        self._engine = binding.create_mcjit_compiler(binding.parse_assembly(""), _machine(cpu))
        self._engine.add_object_file(binding.ObjectFileRef.from_data(code))
        self._engine.finalize_object()
        self.address: int = self._engine.get_function_address(FUNCTION_NAME)
        self.call = SIGNATURE(self.address)


def _machine(cpu: Cpu) -> Any:
    target = binding.Target.from_triple(cpu.triple)
    return target.create_target_machine(cpu.name, cpu.features, opt=2, jit=True)


_shared_machine = functools.cache(_machine)
