"""The search: one loop for every representation."""
