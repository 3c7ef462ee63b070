"""Grafting, which adds lexicons' knowledge to trained vectors and lets the text decide which senses apply."""
