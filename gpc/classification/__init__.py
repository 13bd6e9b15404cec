"""Formulas that tell classes apart: terms are evolved, and then weighed and chosen by their evidence."""
