"""Grafting: lexicons are added to vectors that a text taught, and the text decides between their senses."""
