"""The product of a CSR array and a wide dense matrix. It is memory-bound, so rows are prefetched."""

import numpy as np

from hedgerow.core.array_types import Array, FloatArray, IntArray
from hedgerow.core.jit.decorators import njit_inline, njit_no_allocation
from hedgerow.core.jit.intrinsics import prefetch

_PREFETCH_DISTANCE = 4


@njit_inline
def accumulate_rows(
    row: FloatArray, X: Array, indices: IntArray, data: FloatArray, start: int, stop: int
) -> None:
    """Add ``data[entry] * X[indices[entry]]`` to `row`, for each entry from `start` to `stop`."""
    for entry in range(start, stop):
        prefetch_offset = np.int64(indices[min(entry + _PREFETCH_DISTANCE, len(indices) - 1)]) * len(row)
        for column in range(0, len(row), 64 // X.itemsize):
            prefetch(X, prefetch_offset + column)
        weight = data[entry]
        index = np.uint32(indices[entry])
        for column in range(len(row)):
            row[column] += weight * row.dtype.type(X[index, column])


@njit_no_allocation
def multiply_rows(
    start: int,
    stop: int,
    indptr: IntArray,
    indices: IntArray,
    data: FloatArray,
    X: FloatArray,
    out: FloatArray,
) -> None:
    """Add rows `start` to `stop` of the product to `out`."""
    for row in range(start, stop):
        accumulate_rows(out[row], X, indices, data, indptr[row], indptr[row + 1])
