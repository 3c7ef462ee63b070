"""One reader for each form that a corpus comes in."""
