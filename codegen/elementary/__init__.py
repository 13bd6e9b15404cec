"""Elementary functions as branch-free arithmetic on `Lanes`, for float32 and float64.

Each stays within 4 ULP whether or not the CPU fuses `fma`, and no lane depends on its neighbours.
"""
