"""Models on microcontrollers: their code, the evidence for it, and the search for cheap ones."""
