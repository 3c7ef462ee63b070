# The recipe best, blended with a pretrained encoder. It needs transformers, and downloads about 480 MB once.
extends: best
distill: true
