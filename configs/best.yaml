# The highest similarity scores that need no download. It gives up some analogies for them.
extends: default
model:
  output_share: 1.0
graft:
  whiten: 0.4
  forms: 0.7
  definitions: 1.3
  links: 0.35
  sense_power: 0.5
  contrast: 0.44
  passes: 6
