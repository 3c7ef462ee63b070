"""Choosing documents by their columns, and sorting them into groups and units."""
