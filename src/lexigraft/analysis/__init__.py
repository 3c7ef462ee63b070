"""Answers for people who have no benchmark: about a lexicon, and about vectors."""
