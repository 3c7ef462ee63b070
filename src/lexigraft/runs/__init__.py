"""Access to a stored training run: its folder, recipe, vectors, text and lexicons."""
