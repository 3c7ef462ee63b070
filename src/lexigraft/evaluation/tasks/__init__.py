"""One file for each task, with its reader."""
