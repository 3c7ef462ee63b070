"""One typed function for each command. Each imports what it needs when called, so that `--help` is quick."""
