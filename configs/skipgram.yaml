# Skip-gram with a quarter of its pairs made from WordNet's synonyms.
extends: null
method: skipgram
data:
  synonym_ratio: 0.25
  sample: 1.0e-4
model:
  learning_rate: 0.05
  vectors: input
  center: true
trainer:
  max_epochs: 10
