"""Skip-gram with negative sampling: pair sources, the module and its two engines."""
