"""Genomes as their literature writes them. Each parses, prints, and becomes a `Model`."""

from gpc.genomes.genome import Genome
from gpc.genomes.karva import Karva, Stroganoff
from gpc.genomes.listing import Listing
from gpc.genomes.prefix import Prefix

__all__ = ["Genome", "Karva", "Listing", "Prefix", "Stroganoff"]
