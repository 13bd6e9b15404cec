"""Other tools' models as gpc models. Their objects are only read: gpc imports none of those tools."""

from gpc.importing.deap import from_deap
from gpc.importing.gplearn import from_gplearn
from gpc.importing.operon import from_operon
from gpc.importing.pysr import from_pysr
from gpc.importing.symbolic import from_sympy

__all__ = ["from_deap", "from_gplearn", "from_operon", "from_pysr", "from_sympy"]
