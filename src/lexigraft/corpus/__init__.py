"""Corpus preparation: turning text files into a memory-mapped store of word ids."""
