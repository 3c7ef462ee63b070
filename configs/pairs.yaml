# Your own word and context on each line, as word2vecf takes them.
extends: dependency
corpus:
  format: pairs
  annotate: none
  lowercase: false
  drop_punctuation: false
  mask_digits: false
