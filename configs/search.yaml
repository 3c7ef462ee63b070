# The default, and then a fit to the corpus's own documents, so that `encode` and `lexigraft search` find them.
extends: default
search: true
