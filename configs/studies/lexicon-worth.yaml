# How much text is a lexicon worth? Of a corpus of 10M words, the subsets are 0.5M, 2M and all.
title: How much text is a lexicon worth?
seeds: [0, 1, 2]
control: text alone
# Otherwise a larger corpus would be scored on more, and rarer, words.
shared_vocabulary: true
corpus: {annotate: pos}
evaluation:
  tasks: [similarity, distances]
runs:
  - name: text alone
    recipe: skipgram
    options: {data.synonym_ratio: 0}
    grid: &sizes {corpus.subset: [0.05, 0.2, 1.0]}
  - name: synonyms
    recipe: skipgram
    grid: *sizes
  - name: synonyms, pairs removed
    recipe: skipgram
    hold_out: true
    grid: *sizes
