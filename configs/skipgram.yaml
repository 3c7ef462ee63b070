# Skip-gram with a quarter of its pairs made from WordNet's synonyms.
extends: default
graft: false
data:
  synonym_ratio: 0.25
model:
  vectors: input
  output_share: 1.0
