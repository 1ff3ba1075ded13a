"""Numba kernels of the simulations."""
