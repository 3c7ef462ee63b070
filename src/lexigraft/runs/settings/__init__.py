"""The settings dataclasses for the sections of a recipe."""
