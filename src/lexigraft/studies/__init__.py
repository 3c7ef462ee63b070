"""Comparing several vector sets: those given, or those that a study trains."""
