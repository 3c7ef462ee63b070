"""Measuring what a run's steps and lexicons did, and reporting it in sentences and on a page."""
