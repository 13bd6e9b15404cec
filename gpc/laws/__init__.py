"""The search for laws: formulas built from products of powers, whose exponents are fitted."""
