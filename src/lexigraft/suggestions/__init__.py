"""The command `suggest`, which proposes synonyms and abbreviations."""
