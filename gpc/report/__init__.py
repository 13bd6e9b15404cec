"""A model as a page: its formula, scores, plots and code."""
