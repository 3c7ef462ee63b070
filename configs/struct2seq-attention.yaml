# Struct2Seq whose decoder attends over the tree's nodes and copies their words. It rebuilds unseen sentences.
extends: struct2seq
model:
  attention: true
