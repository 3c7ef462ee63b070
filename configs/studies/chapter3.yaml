# The thesis's baselines. Like the other chapters, it takes 20 Newsgroups from `lexigraft download benchmarks`
# or --documents. For the thesis's corpus, give the BNC's Texts folder with --corpus.subset 0.1.
# The thesis has all of Google News and GloVe too: copy this file and name word2vec-google-news-300 and
# glove-wiki-gigaword-300 as models.
title: Chapter 3, baselines
control: Google News
corpus: {tokenizer: spacy, mask_digits: true, annotate: pos}
evaluation:
  tasks: [similarity, distances, documents]
  sample: 1000
baselines:
  - {name: Google News, options: {model: google-news-sample}}
  - {name: Hellinger PCA, kind: hellinger}
  - {name: Feature vectors, kind: features}
