"""This machine's CPU, and the narrower ones that it can stand in for."""

from dataclasses import replace

from gpc.runtime.native import host_cpu

_HOST = host_cpu()
_PRESENT = _HOST.features.split(",")

CPUS = {"host": _HOST}
if "+avx512f" in _PRESENT:
    CPUS["avx2"] = replace(_HOST, name="x86-64", features="+avx2,+fma")
if "+avx2" in _PRESENT:
    CPUS["sse2"] = replace(_HOST, name="x86-64", features="+sse2")
