"""Numerical kernels that update arrays in place, and the engines that run them. Nothing here imports Lightning."""
