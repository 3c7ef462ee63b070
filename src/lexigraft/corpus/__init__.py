"""From text files to a memory-mapped store of word ids."""
