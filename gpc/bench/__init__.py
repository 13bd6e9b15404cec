"""Which back end suits a model and an amount of data: timings, break-even points and a cross-check."""
