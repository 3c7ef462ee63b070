"""The `translate` step, which improves one language's vectors with those of another, called the pivot."""
