"""Numba kernels of community detection."""
