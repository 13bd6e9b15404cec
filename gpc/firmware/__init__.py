"""Models on microcontrollers: the code that they become, the evidence for it, and the search for cheap ones."""
