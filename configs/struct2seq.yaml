# Struct2Seq with a small start, tied tables, a sampled softmax and the tree-neighbour loss.
format_version: 3
extends: null
method: struct2seq
corpus:
  annotate: parse
trainer:
  max_epochs: 4
  # The validation loss takes the full softmax, which is slow.
  limit_val_batches: 16
