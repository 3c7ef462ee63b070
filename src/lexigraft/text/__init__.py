"""Tokenising text, and the vocabulary, stems and statistics of the resulting words."""
