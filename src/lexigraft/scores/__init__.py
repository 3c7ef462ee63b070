"""A score with its interval and evidence, and the statistics behind it."""
