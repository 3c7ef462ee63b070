"""The commands `export` and `specialize`, which write a new file from existing vectors."""
