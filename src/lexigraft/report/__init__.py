"""Showing results: on the terminal, as plots, and as one HTML page."""
