extends: null
method: struct2seq
corpus:
  annotate: parse
trainer:
  max_epochs: 6
  limit_val_batches: 16
