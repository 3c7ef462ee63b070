"""Measuring what a run's steps and lexicons did, and saying it in words and on a page."""
