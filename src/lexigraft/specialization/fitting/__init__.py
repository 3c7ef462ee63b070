"""The step `search`, which fits vectors to documents."""
