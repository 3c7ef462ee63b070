# What each part of the struct2seq recipe gives the word vectors.
title: Struct2Seq's ablation
control: word2vec
corpus: {annotate: parse}
evaluation:
  tasks: [similarity]
runs:
  - {name: word2vec, recipe: word2vec}
  - {name: struct2seq, recipe: struct2seq}
  - {name: neighbour loss alone, recipe: struct2seq, options: {model.reconstruction_weight: 0}}
  - {name: reconstruction alone, recipe: struct2seq, options: {model.neighbour_weight: 0}}
  - {name: the thesis's start, recipe: struct2seq, options: {model.start_scale: 1.0}}
