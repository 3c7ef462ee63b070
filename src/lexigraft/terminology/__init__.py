"""The command `terms`, which lists the terms of a field."""
