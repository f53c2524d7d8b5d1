"""Keeps the Python names of 0.1.0 working. Nothing else in Geness imports this."""
