"""Bilingual dictionaries, which keep the words of their two languages in separate vocabularies."""
