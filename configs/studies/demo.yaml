# A few minutes on the demo's text: lexigraft study studies/demo --out DIR
title: Synonyms on the demo corpus
seeds: [0, 1, 2]
control: text alone
options:
  model.dim: 100
evaluation:
  tasks: [similarity, distances]
runs:
  - name: text alone
    recipe: skipgram
    options: {data.synonym_ratio: 0}
  - name: synonyms
    recipe: skipgram
    grid: {data.synonym_ratio: [0.12, 0.25]}
  - name: synonyms, benchmark pairs removed
    recipe: skipgram
    hold_out: true
baselines:
  - name: Hellinger PCA
    kind: hellinger
    options: {dim: 100}
