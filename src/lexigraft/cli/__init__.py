"""The command line: a thin shell over the functions in `commands`."""
