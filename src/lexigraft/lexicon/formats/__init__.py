"""The file formats of lexicons."""
