"""Presenting results on the terminal, as plots, and as self-contained HTML pages."""
