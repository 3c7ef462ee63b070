"""Recipes, callbacks, checkpoints and the run folder."""
