# The recipe skipgram on every GPU of a machine. Add --trainer.num_nodes under torchrun or SLURM.
extends: skipgram
data:
  batch_words: 1000000
trainer:
  accelerator: cuda
  devices: auto
  strategy: ddp
