"""Grids of recipes, seeds and baselines, with their tables."""
