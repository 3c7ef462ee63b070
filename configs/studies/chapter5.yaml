# Struct2Seq beside Google News and the transformers' token tables. It needs the transformers package.
# The published models are too slow for a CPU. These keep their settings but are smaller, take batches of 32
# and see 2% of the text twice. For the published size, copy this file and remove `small`.
title: Chapter 5, Struct2Seq
control: Google News
corpus: {tokenizer: spacy, mask_digits: true, annotate: parse}
evaluation:
  tasks: [similarity, distances, documents]
  sample: 1000
runs:
  - name: Struct2Seq as published, small
    recipe: thesis/struct2seq
    options: &small {corpus.subset: 0.02, model.hidden: 128, data.batch_size: 32, trainer.max_epochs: 2}
  - name: Struct2Seq as published, weighted, small
    recipe: thesis/struct2seq-weighted
    options: *small
  - name: struct2seq
    recipe: struct2seq
baselines:
  - {name: Google News, options: {model: google-news-sample}}
  - {name: BERT single token, kind: transformer, options: {single_token: true}}
  - {name: BERT average, kind: transformer}
  - {name: RoBERTa, kind: transformer, options: {model: FacebookAI/roberta-base}}
  - name: RoBERTa without its space
    kind: transformer
    options: {model: FacebookAI/roberta-base, leading_space: false}
