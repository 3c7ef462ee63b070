"""Word relations from WordNet, thesauri and users' own files."""
