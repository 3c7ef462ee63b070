"""How text is cut into words, and the words that result."""
