# The recipe best, blended with a pretrained encoder. It needs transformers, and downloads about 480 MB once.
extends: best
specialize:
  - method: graft
    wordnet: always
    whiten: 0.4
    forms: 0.7
    definitions: 1.1
    sense_power: 0.5
    contrast: 0.5
    passes: 6
  - method: distill
