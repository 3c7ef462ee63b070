"""Evaluation tasks, which take vectors and return rows of scores. They do not depend on training."""
