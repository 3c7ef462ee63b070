"""Skip-gram with negative sampling: its sources of pairs and its module."""
