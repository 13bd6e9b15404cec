"""Tables and arrays as users bring them."""
