# lexicon-worth for the default recipe. Of a corpus of 10M words, the subsets are 0.5M, 2M and all.
title: How much text is a lexicon worth?
seeds: [0, 1, 2]
control: text alone
# Otherwise a larger corpus would be scored on more, and rarer, words.
shared_vocabulary: true
evaluation:
  tasks: [similarity]
runs:
  - name: text alone
    recipe: default
    options: {graft: false}
    grid: &sizes {corpus.subset: [0.05, 0.2, 1.0]}
  - name: WordNet
    recipe: default
    grid: *sizes
  - name: WordNet, pairs removed
    recipe: default
    hold_out: true
    grid: *sizes
