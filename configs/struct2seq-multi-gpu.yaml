# Struct2Seq on every GPU of a machine. A step takes about as long for 512 trees as for 128.
extends: struct2seq
data:
  batch_size: 512
trainer:
  accelerator: cuda
  devices: auto
  strategy: ddp
