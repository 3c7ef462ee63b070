"""Training from a corpus and a recipe: to a model in memory (`fit`), or to a finished run on disk (`train`)."""
