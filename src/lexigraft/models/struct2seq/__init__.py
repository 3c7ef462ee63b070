"""Struct2Seq: rebuilding a sentence from its dependency tree (thesis, chapter 5)."""
