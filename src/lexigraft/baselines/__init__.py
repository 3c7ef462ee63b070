"""Vectors to compare with: feature vectors, Hellinger PCA and transformer token tables."""
