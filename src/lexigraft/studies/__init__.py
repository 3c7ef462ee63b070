"""Grids of runs, compared with each other and with baselines."""
