# CBOW with the true gradient of the mean context (İrsoy et al. 2021), which calls for a higher rate. No lexicon.
extends: word2vec
model:
  objective: cbow
  learning_rate: 0.1
