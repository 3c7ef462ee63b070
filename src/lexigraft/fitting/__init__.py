"""What both models share under Lightning: the base module and the resumable loader."""
