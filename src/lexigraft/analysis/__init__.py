"""Commands that inspect vectors and lexicons without a benchmark: neighbors, axis, compare, explore and lexicon."""
