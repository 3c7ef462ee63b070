"""Opening, decoding and writing files. Every reader and writer goes through here."""
