"""Replicates: a run's vectors retrained on resamples of its text, to show how far a finding depends on the sample."""
