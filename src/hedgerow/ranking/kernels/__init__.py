"""Numba kernels of ranking."""
