"""The evaluation tasks, one in each module."""
