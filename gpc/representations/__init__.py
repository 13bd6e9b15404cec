"""Genomes, their variation and their lowering to the IR."""
