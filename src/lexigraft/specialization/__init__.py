"""Methods that take vectors and a lexicon, and return vectors."""
