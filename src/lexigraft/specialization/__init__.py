"""Specialisation steps, which adjust existing vectors with a lexicon, a dictionary or a pretrained encoder."""
