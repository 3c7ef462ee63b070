# gensim's skip-gram defaults at 300 dimensions, with no lexicon.
extends: skipgram
data:
  window: 5
  sample: 1.0e-3
  synonym_ratio: 0
model:
  dim: 300
  negatives: 5
  learning_rate: 0.025
  center: false
trainer:
  max_epochs: 5
