"""Recipes, callbacks and the run folder: from a corpus to a finished run."""
