"""Support for Numba kernels: decorators, intrinsics, random numbers and a hash table."""
