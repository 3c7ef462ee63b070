# Chapter 4: a random start and 25% synonym pairs. Its corpus is a tenth of the BNC: add --corpus.subset 0.1.
# The thesis does not say whether a batch's loss is summed or averaged. This sums it, so 0.1 is each pair's rate.
# The torch engine takes the thesis's batches of 20. The kernel updates after each pair, with the same steps.
extends: skipgram
corpus:
  tokenizer: spacy
  mask_digits: true
  annotate: pos
data:
  window: 5
  window_sampling: pair
  sample: 0
  keep_unknown: true
  synonym_ratio: 0.25
  validation: 0.1
model:
  dim: 300
  negatives: 5
  share_negatives: false
  learning_rate: 0.1
  schedule: constant
  start: thesis
  vectors: input
  center: false
  torch_batch: 20
trainer:
  max_epochs: 10
  accelerator: cpu
