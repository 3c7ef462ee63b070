# Chapter 4, with synonym pairs confined to the first half of the input vector.
extends: thesis/skipgram
model:
  partition: 0.5
