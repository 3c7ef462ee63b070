# Dependency contexts (Levy and Goldberg 2014), with no lexicon.
extends: skipgram
corpus:
  annotate: parse
data:
  contexts: dependency
  synonym_ratio: 0
model:
  negatives: 15
