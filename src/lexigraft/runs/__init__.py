"""A stored run: its folder, its recipe, and the vectors, text and lexicons that it gives."""
