"""The Numba kernels of reconstruction."""
