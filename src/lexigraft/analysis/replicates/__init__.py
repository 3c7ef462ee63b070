"""A run's vectors trained again on resamples of its text, to show how far a finding depends on the sample."""
