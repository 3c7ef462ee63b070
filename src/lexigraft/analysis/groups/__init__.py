"""How a word's use differs between groups of documents."""
