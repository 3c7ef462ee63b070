# Chapter 4, starting from the Google News vectors (a download of 1.7 GB).
extends: thesis/skipgram
model:
  pretrained: word2vec-google-news-300
