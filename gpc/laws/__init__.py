"""Forms, which are formulas built from products of powers, and the symmetries that make a law plainer."""
