"""Array operations that NumPy lacks, mostly on ragged (CSR) arrays."""

from typing import Any

import numpy as np

from hedgerow.core.array_types import Array, FloatArray, IntArray


def build_indptr(row_lengths: IntArray) -> IntArray:
    """Return the index pointer of rows with these lengths.

    Examples
    --------
    >>> build_indptr(np.array([2, 0, 3])).tolist()
    [0, 2, 2, 5]
    """
    indptr = np.zeros(len(row_lengths) + 1, dtype=np.int64)
    np.cumsum(row_lengths, out=indptr[1:])
    return indptr


def gather_row_indices(indptr: IntArray, rows: IntArray) -> IntArray:
    """Return the flat indices of the entries of ``rows``, row after row.

    Examples
    --------
    >>> gather_row_indices(np.array([0, 2, 2, 5]), np.array([2, 0])).tolist()
    [2, 3, 4, 0, 1]
    """
    row_lengths = indptr[rows + 1] - indptr[rows]
    starts = build_indptr(row_lengths)
    entry_indices: IntArray = np.repeat(indptr[rows] - starts[:-1], row_lengths) + np.arange(starts[-1])
    return entry_indices


def safe_divide(
    numerator: Array | np.number[Any] | float, denominator: Array | np.number[Any] | float
) -> FloatArray:
    """Return ``top / bottom``, with 0 wherever ``denominator`` is 0.

    Examples
    --------
    >>> safe_divide(1.0, np.array([2, 0])).tolist()
    [0.5, 0.0]
    """
    out = np.zeros(np.broadcast_shapes(np.shape(numerator), np.shape(denominator)))
    np.divide(numerator, denominator, out=out, where=np.not_equal(denominator, 0))
    return out


def reduce_rows(values: Array, indptr: IntArray, reduction: np.ufunc = np.add) -> Array:
    """Reduce the values of each row, by default to their sum. An empty row gives zeros.

    Examples
    --------
    >>> reduce_rows(np.array([1, 2, 4]), np.array([0, 2, 2, 3])).tolist()
    [3, 0, 4]
    """
    is_nonempty = np.diff(indptr) > 0
    out = np.zeros((len(is_nonempty), *values.shape[1:]), values.dtype)
    out[is_nonempty] = reduction.reduceat(values, indptr[:-1][is_nonempty])
    return out


def average_rows(values: Array, indptr: IntArray) -> FloatArray:
    """Average the values of each row. An empty row gives zeros."""
    values = values if values.dtype.kind == "f" else values.astype(np.float64)
    means: FloatArray = (
        reduce_rows(values, indptr).T / np.maximum(np.diff(indptr), 1).astype(values.dtype)
    ).T
    return means


def summarize_rows(values: Array, indptr: IntArray) -> list[Array]:
    """Return the minimum, the mean and the maximum of each row."""
    return [
        reduce_rows(values, indptr, np.minimum),
        average_rows(values, indptr),
        reduce_rows(values, indptr, np.maximum),
    ]
