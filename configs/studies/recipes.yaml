# Augmentation and retrofitting beside plain skip-gram.
title: What the knowledge bought
control: word2vec, tuned
evaluation:
  tasks: [similarity]
runs:
  - name: word2vec, tuned
    recipe: word2vec
    options: {trainer.max_epochs: 10, data.sample: 1.0e-4, model.learning_rate: 0.05}
  - {name: skipgram, recipe: skipgram}
  - {name: retrofitted, recipe: retrofitted}
  - {name: "retrofitted, pairs removed", recipe: retrofitted, hold_out: true}
baselines:
  - {name: Google News, options: {model: google-news-sample}}
