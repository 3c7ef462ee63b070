site_name: lexigraft
site_description: Train word vectors from text and linguistic knowledge, and measure what the knowledge adds.
site_dir: build/site
theme:
  font: false
  features: [navigation.sections, content.code.copy]
markdown_extensions:
  - pymdownx.superfences
  - toc: {permalink: true, toc_depth: 3}
plugins: [search]
nav:
  - index.md
  - Guides:
      - guides/glossary.md
      - guides/terms.md
      - guides/search.md
      - guides/concepts.md
      - guides/usage.md
      - guides/axis.md
      - guides/small-language.md
      - guides/gensim.md
      - guides/trainer.md
      - guides/gpus.md
  - Reference:
      - reference/install.md
      - reference/commands.md
      - reference/options.md
      - reference/api.md
      - reference/texts.md
      - reference/lexicons.md
      - reference/dictionaries.md
      - reference/training.md
      - reference/knowledge.md
      - reference/terms.md
      - reference/search.md
      - reference/concepts.md
      - reference/usage.md
      - reference/axis.md
      - reference/analysis.md
      - reference/unseen-words.md
      - reference/evaluation.md
      - reference/devices.md
      - reference/lightning.md
      - reference/gensim.md
      - reference/methods.md
      - reference/formats.md
      - reference/architecture.md
  - Evidence:
      - evidence/method.md
      - evidence/scores.md
      - evidence/terms.md
      - evidence/search.md
      - evidence/concepts.md
      - evidence/usage.md
      - evidence/axis.md
      - evidence/explorer.md
      - evidence/answers.md
      - evidence/speed.md
      - evidence/thesis.md
