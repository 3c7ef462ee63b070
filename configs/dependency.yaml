# Dependency contexts (Levy and Goldberg 2014), with no lexicon.
extends: null
method: skipgram
corpus:
  annotate: parse
data:
  contexts: dependency
  synonym_ratio: 0
model:
  negatives: 15
  vectors: input
  center: true
