# One set that is good at similarity and at relatedness, from the corpus and the packaged WordNet alone.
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
