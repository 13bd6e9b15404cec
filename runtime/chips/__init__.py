"""Compiling exported C and running it, on this machine or on an emulated chip."""
