"""Fitting the default tracker's numbers. `bench/fit.py` is the command."""
