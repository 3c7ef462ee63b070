"""Exact nearest documents under Word Mover's Distance."""
