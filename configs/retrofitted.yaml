# The published methods in a row: synonym pairs, retrofitting and Attract-Repel. English only.
extends: skipgram
model:
  vectors: sum
specialize:
  # A word's definition tells what it is related to.
  - method: retrofit
    lexicon: wordnet-definitions
  # This sharpens similarity and blurs relatedness, so the vectors from before keep a share.
  - method: attract-repel
    lexicon: wordnet-close
    keep: 0.6
