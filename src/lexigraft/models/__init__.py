"""The Lightning modules and their data, and the table of methods."""
