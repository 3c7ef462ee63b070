"""Word vectors, their queries and their file formats."""
