"""Baseline vectors to compare with: engineered features, Hellinger PCA and transformers' token embeddings."""
