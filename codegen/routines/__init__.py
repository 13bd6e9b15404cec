"""Routines: the IR lowered to what a small chip does well, with integers, bits, tables and no library."""
