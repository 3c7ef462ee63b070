"""Tasks that take vectors and return result rows. They know nothing of training."""
