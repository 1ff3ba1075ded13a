"""Validation and scaling of node features."""

from typing import Any

import numpy as np
from scipy import sparse

from hedgerow.core.alignment import align_by_id
from hedgerow.core.array_types import Array, FloatArray
from hedgerow.core.errors import InputError
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.numerics.arrays import safe_divide
from hedgerow.core.numerics.linalg import normalize_rows, to_dense

MAX_VALUE = 1e30
"""The largest magnitude of a feature. Much more would overflow single precision."""


def check_features(X: Any, H: Hypergraph) -> Any:
    """Return the features as floats: a CSR array if under a quarter of the cells are non-zero, else dense.

    So a result depends on the values alone, not on how they were stored. NaN stands for a missing cell and
    becomes the mean of its column. Rows that are keyed by node id are aligned by id.
    """
    if not sparse.issparse(X):
        X = align_by_id(H.node_ids, X, name="X")
    try:
        if isinstance(X, np.ndarray) and X.dtype == object and X.ndim == 1:
            X = _stack_rows(X)
        X = sparse.csr_array(X) if sparse.issparse(X) else np.asarray(X)
        X = X.astype(np.float32 if X.dtype == np.float32 else np.float64, copy=sparse.issparse(X))
    except (TypeError, ValueError) as error:
        raise InputError(
            f"Features must be a matrix of numbers ({error}). hedgerow.io.read_features reads a table with text."
        ) from None
    if X.ndim != 2 or X.shape[0] != H.n_nodes or X.shape[1] == 0:
        raise InputError(
            f"Features need a row for each node ({H.n_nodes:,}) and at least one column, but have shape {X.shape}."
        )
    values = X.data if sparse.issparse(X) else X
    if not -MAX_VALUE <= values.min(initial=0) <= values.max(initial=0) <= MAX_VALUE:
        X = _fill_missing(sparse.coo_array(X), H)
    if sparse.issparse(X):
        X.sum_duplicates()
        X.eliminate_zeros()
    nonzero_count = X.nnz if sparse.issparse(X) else np.count_nonzero(X)
    return sparse.csr_array(X) if nonzero_count < 0.25 * X.shape[0] * X.shape[1] else to_dense(X)


def _stack_rows(rows: Array) -> FloatArray:
    """Return a matrix from an array of feature vectors, with a row of NaN for each None."""
    is_given = np.array([row is not None for row in rows], dtype=bool)
    values_by_id = np.array(rows[is_given].tolist(), dtype=np.float64)
    matrix = np.full((len(rows), *values_by_id.shape[1:]), np.nan)
    matrix[is_given] = values_by_id
    return matrix


def _fill_missing(cells: Any, H: Hypergraph) -> Any:
    if len(out_of_range := np.flatnonzero(np.abs(cells.data) > MAX_VALUE)):
        raise InputError(
            f"Feature {cells.col[out_of_range[0]]} of node {H.node_ids.item(cells.row[out_of_range[0]])!r} is "
            f"{cells.data[out_of_range[0]]:g}, and the limit is ±{MAX_VALUE:g}. Rescale it, or mark it as missing."
        )
    is_missing = np.isnan(cells.data)
    width = cells.shape[1]
    totals = np.bincount(cells.col[~is_missing], cells.data[~is_missing], width)
    means = safe_divide(totals, H.n_nodes - np.bincount(cells.col[is_missing], minlength=width))
    cells.data[is_missing] = means[cells.col[is_missing]]
    return cells.tocsr()


def compute_z_scores(X: FloatArray) -> FloatArray:
    """Return the columns with mean 0 and standard deviation 1, as float32. A constant one becomes 0."""
    scores = X - X.mean(axis=0, dtype=np.float64)
    spread = np.sqrt(np.einsum("ij,ij->j", scores, scores) / len(X))
    scores *= safe_divide(np.ptp(X, axis=0) > 0, spread)
    return np.asarray(scores, dtype=np.float32)


def scale_features(X: Any) -> Any:
    """Put checked features on one scale, as float32.

    In a sparse matrix, columns that are mostly 0 are taken for words or categories, and get tf-idf weights.
    All other columns are z-scored. One of them then weighs about as much as one word of a row.
    """
    if not sparse.issparse(X):
        return compute_z_scores(X)
    n, width = X.shape
    counts = np.bincount(X.indices, minlength=width)
    is_rare = counts <= n / 2
    typical = np.sqrt(safe_divide(np.bincount(X.indices, X.data**2, width), counts))
    tfidf = normalize_rows(
        (X @ sparse.diags_array(safe_divide(np.log((1 + n) / (1 + counts)) + 1, typical)))[:, is_rare]
    )
    blocks = [tfidf * np.sqrt(tfidf.nnz / n), sparse.csr_array(compute_z_scores(to_dense(X[:, ~is_rare])))]
    return sparse.hstack(blocks, format="csr", dtype=np.float32)
