"""Passes over packed programs. Each is a native kernel behind a function that allocates its results."""
