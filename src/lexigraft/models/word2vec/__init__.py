"""Skip-gram and CBOW with negative sampling: the sources of training pairs, and the Lightning module."""
