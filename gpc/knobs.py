import os


def K(name, default):
    return type(default)(os.environ.get("K_" + name, default))
