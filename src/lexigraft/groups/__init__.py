"""Choosing documents by their columns, sorting them into groups and units, and testing whether the groups differ."""
