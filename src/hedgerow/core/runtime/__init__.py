"""Threads, Dask, progress and text formatting."""
