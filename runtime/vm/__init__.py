"""The vector register machine: one generated kernel that runs any program."""
