# Chapter 5 as published: one tree at a time, a full softmax, and word vectors that start from N(0, 1).
format_version: 3
extends: null
method: struct2seq
corpus:
  tokenizer: spacy
  mask_digits: true
  annotate: parse
data:
  max_length: 60
  batch_size: 1
  validation: 0.1
  test: 0.1
model:
  dim: 300
  hidden: 512
  start_scale: 1.0
  tied: false
  teacher_forcing: 0.5
  softmax_samples: 0
  neighbour_weight: 0
  optimizer: sgd
  learning_rate: 0.04
  table_learning_rate: null
  schedule: constant
  clip: 0
  center: false
trainer:
  max_epochs: 15
