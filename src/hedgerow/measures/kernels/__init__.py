"""Numba kernels of the measures."""
