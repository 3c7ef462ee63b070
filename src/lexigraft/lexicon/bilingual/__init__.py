"""Bilingual dictionaries, whose two sides are two vocabularies."""
