"""The command line: each command reads its flags, calls one public function and prints the result."""
