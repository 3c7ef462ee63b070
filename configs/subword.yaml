# Character n-grams are learned with the words (Bojanowski et al. 2017). It uses only the lexicons that you name.
extends: default
model:
  subwords: true
graft:
  wordnet: never
