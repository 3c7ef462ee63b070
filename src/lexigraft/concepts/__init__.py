"""The command `score`, which scores documents on concepts that a few seed words describe."""
