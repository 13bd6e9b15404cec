"""One emitter per target: formula text, IR text, C, Python, sympy and LLVM."""
