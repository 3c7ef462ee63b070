# The thesis's grid. For its full pretrained start, copy this file and name word2vec-google-news-300.
title: Chapter 4, synonyms, partitions and learning rates
corpus: {tokenizer: spacy, mask_digits: true, annotate: pos}
evaluation:
  tasks: [similarity, distances, documents]
  sample: 1000
runs:
  - name: random start
    recipe: thesis/skipgram
    grid: {data.synonym_ratio: [0, 0.12, 0.25, 0.37]}
    control: random start
  - name: pretrained start
    recipe: thesis/skipgram
    options: {model.pretrained: google-news-sample}
    grid: {data.synonym_ratio: [0, 0.12, 0.25, 0.37]}
    control: pretrained start
  - name: random start, 25% synonyms
    recipe: thesis/skipgram
    grid: {model.partition: [0.25, 0.5, 0.75]}
    control: random start, synonym_ratio 0.25
  - name: pretrained start, 25% synonyms
    recipe: thesis/skipgram
    options: {model.pretrained: google-news-sample}
    grid: {model.partition: [0.25, 0.5, 0.75]}
    control: pretrained start, synonym_ratio 0.25
  - name: random start, 25% synonyms
    recipe: thesis/skipgram
    grid: {model.learning_rate: [0.04, 0.003]}
    control: random start, synonym_ratio 0.25
