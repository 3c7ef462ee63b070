# Skip-gram on the text alone. Then the lexicons are grafted on, and the text weighs each of their links.
extends: skipgram
data:
  synonym_ratio: 0
  lexicon: []
model:
  vectors: sum
  output_share: 0.5
specialize:
  - method: graft
