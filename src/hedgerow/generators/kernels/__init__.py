"""Numba kernels of the generators."""
