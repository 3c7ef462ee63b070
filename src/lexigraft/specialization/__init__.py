"""Adjusting existing vectors with a lexicon."""
