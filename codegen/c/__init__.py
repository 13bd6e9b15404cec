"""C99 that also compiles as C++."""
