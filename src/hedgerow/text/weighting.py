"""Operations on document-term matrices in CSR format."""

import numpy as np
from scipy import sparse

from hedgerow.core.array_types import Array, FloatArray, IntArray, SparseArray
from hedgerow.core.numerics.arrays import build_indptr


def build_count_matrix(
    indptr: IntArray, codes: IntArray, column_count: int, values: Array | None = None
) -> SparseArray:
    """Return the matrix that sums `values` (default: 1) by row and code. Codes of -1 are skipped."""
    is_known = codes >= 0
    data = np.ones(is_known.sum(), dtype=np.float32) if values is None else values[is_known]
    index_dtype = np.int32 if len(codes) < 2**31 else np.int64
    known_indptr = build_indptr(is_known)[indptr].astype(index_dtype)  # type: ignore[arg-type]
    shape = (len(indptr) - 1, column_count)
    # The conversion to CSC and back sorts every row in linear time.
    matrix = sparse.csr_array((data, codes[is_known].astype(np.int32), known_indptr), shape=shape).tocsc()
    matrix.sum_duplicates()
    return matrix.tocsr()


def replace_data(matrix: SparseArray, data: Array) -> SparseArray:
    """Return a matrix with the sparsity pattern of `matrix` and the values `data`."""
    return sparse.csr_array((data, matrix.indices, matrix.indptr), shape=matrix.shape)


def scale_columns(matrix: SparseArray, factors: FloatArray) -> SparseArray:
    """Multiply each column by its factor."""
    return replace_data(matrix, matrix.data * factors[matrix.indices])


def count_document_frequencies(counts: SparseArray) -> IntArray:
    """Return the number of documents that contain each term."""
    return np.bincount(counts.indices, minlength=counts.shape[1])


def compute_idf(counts: SparseArray, n_documents: int | IntArray | None = None) -> FloatArray:
    """Return each term's idf, ln((1 + N)/(1 + df)) + 1. By default N counts the non-empty documents."""
    if n_documents is None:
        n_documents = int(np.count_nonzero(np.diff(counts.indptr)))
    return np.asarray(np.log((1 + n_documents) / (1 + count_document_frequencies(counts))) + 1)


def binarize_rows(matrix: SparseArray) -> SparseArray:
    """Return the sparsity pattern, with each row scaled to unit norm."""
    sizes = np.diff(matrix.indptr)
    return replace_data(matrix, np.repeat(np.maximum(sizes, 1) ** -0.5, sizes).astype(np.float32))


def select_row_top_k(matrix: SparseArray, k: int) -> SparseArray:
    """Keep the `k` largest entries of each row of a positive matrix, largest first. Ties go by column."""
    sizes = np.diff(matrix.indptr)
    rows = np.repeat(np.arange(matrix.shape[0], dtype=np.int64), sizes)
    # Positive floats sort as their bit patterns do, so one integer key sorts by row and descending value.
    order = np.argsort((rows << 32) - matrix.data.astype(np.float32).view(np.int32), kind="stable")
    kept = order[np.arange(matrix.nnz) - matrix.indptr[rows] < k]
    indptr = np.append(0, np.minimum(sizes, k).cumsum()).astype(matrix.indptr.dtype)
    return sparse.csr_array((matrix.data[kept], matrix.indices[kept], indptr), shape=matrix.shape)
