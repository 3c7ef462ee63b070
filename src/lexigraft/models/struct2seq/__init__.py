"""Struct2Seq: rebuilding a sentence from its dependency tree (Ramírez Echavarría 2022, chapter 5)."""
