"""The back ends by name, and the rule by which `auto` picks one."""

BACKENDS = ("auto", "interpreter", "vm", "jit")
