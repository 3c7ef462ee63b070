"""Data that ships with a dependency or is downloaded into the user's cache."""
