"""Vectors to compare with: engineered features, Hellinger PCA and transformers' token tables."""
