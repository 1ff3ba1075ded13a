"""Low-rank linear algebra on dense matrices, sparse matrices and operators. Float32 input stays float32."""

import warnings
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator
lazy from sklearn.cluster import KMeans
lazy from sklearn.exceptions import ConvergenceWarning

from hedgerow.core.array_types import FloatArray, RandomStateLike, SparseArray
from hedgerow.core.numerics.arrays import safe_divide
from hedgerow.core.runtime.seeds import draw_seed

_GRAM_BLOCK_ROWS = 8192
_MIN_EIGENVALUE_RATIO = 1e-13
"""Eigenvalues of a Gram matrix below this fraction of the largest are rounding error."""


def normalize_rows(X: Any) -> Any:
    """Return a dense or sparse matrix of floats with each row scaled to length 1. Zero rows are unchanged.

    Examples
    --------
    >>> normalize_rows(np.array([[3.0, 4.0], [0.0, 0.0]])).round(2).tolist()
    [[0.6, 0.8], [0.0, 0.0]]
    """
    squares = X.multiply(X).sum(axis=1) if sparse.issparse(X) else np.einsum("ij,ij->i", X, X)
    scale = safe_divide(1.0, np.sqrt(np.asarray(squares).ravel())).astype(X.dtype)
    return sparse.diags_array(scale) @ X if sparse.issparse(X) else X * scale[:, None]


def center_columns(X: Any) -> Any:
    """Return ``X`` minus its column means. A sparse matrix becomes an operator, so that it stays sparse."""
    if not sparse.issparse(X):
        return X - X.mean(axis=0, dtype=np.float64).astype(X.dtype)
    means = np.asarray(X.mean(axis=0), dtype=X.dtype).ravel()

    def multiply_right(V: FloatArray) -> Any:
        return X @ V - means @ V

    def multiply_left(U: FloatArray) -> Any:
        return X.T @ U - np.multiply.outer(means, U.sum(axis=0))

    return LinearOperator(X.shape, multiply_right, multiply_left, multiply_right, X.dtype, multiply_left)


def compute_randomized_svd(
    A: Any, rank: int, *, max_iter: int = 4, oversample: int = 10, random_state: RandomStateLike = None
) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Return ``(U, s, Vt)``, the leading singular triplets of a matrix or linear operator.

    Fewer than `rank` are returned if the numerical rank of `A` is lower. Each column of ``U`` has its
    largest entry positive. Costs ``2 * max_iter + 2`` products with ``rank + oversample`` columns. The answer
    is exact, and costs one product, if the shorter side of ``A`` is under twice that.

    Halko, Martinsson and Tropp (2011), *Finding structure with randomness*.

    Examples
    --------
    >>> compute_randomized_svd(np.diag([3.0, 0.0, 2.0]), 3)[1].round(6).tolist()
    [3.0, 2.0]
    """
    is_wide = A.shape[0] < A.shape[1]
    tall = A.T if is_wide else A
    short_length = tall.shape[1]
    dtype = np.result_type(A.dtype, np.float32)
    if short_length <= 2 * (rank + oversample):
        basis = np.eye(short_length, dtype=dtype)
    else:
        basis = (
            np.random.default_rng(random_state)
            .standard_normal((short_length, rank + oversample))
            .astype(dtype)
        )
        for _ in range(max_iter + 1):
            basis = orthonormalize_columns(tall.T @ (tall @ basis))
    image = tall @ basis
    values, vectors = _compute_right_singular_pairs(image)
    values = values[:rank]
    vectors = vectors[:, :rank]
    long_vectors = image @ (vectors / values).astype(dtype)
    short_vectors = basis @ vectors.astype(dtype)
    U, V = (short_vectors, long_vectors) if is_wide else (long_vectors, short_vectors)
    if len(values):
        signs = np.where(U.max(axis=0) >= -U.min(axis=0), 1, -1).astype(dtype)
        U *= signs
        V *= signs
    return U, values.astype(dtype), V.T


def compute_principal_components(
    X: Any, rank: int, *, power: float = 1.0, random_state: RandomStateLike = None
) -> FloatArray:
    """Return ``U * s**power`` for the centred ``X``: the usual scores at power 1, whitened ones at 0."""
    U, values, _ = compute_randomized_svd(center_columns(X), rank, random_state=random_state)
    U *= values**power
    return U


def orthonormalize_columns(Y: FloatArray) -> FloatArray:
    """Return an orthonormal basis of the columns of a tall matrix, without those lost in rounding error."""
    values, vectors = _compute_right_singular_pairs(Y)
    basis: FloatArray = Y @ (vectors / values).astype(Y.dtype)
    return basis


def _compute_right_singular_pairs(Y: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Return the singular values and right singular vectors of a tall matrix, from its Gram matrix.

    That is several times faster than QR. Squaring halves the precision, so the sums are in float64.
    """
    gram = np.zeros((Y.shape[1], Y.shape[1]))
    for start in range(0, len(Y), _GRAM_BLOCK_ROWS):
        block = Y[start : start + _GRAM_BLOCK_ROWS].astype(np.float64, copy=False)
        gram += block.T @ block
    eigenvalues, vectors = np.linalg.eigh(gram)
    significant = np.flatnonzero(eigenvalues > _MIN_EIGENVALUE_RATIO * eigenvalues.max(initial=0))[::-1]
    return np.sqrt(eigenvalues[significant]), vectors[:, significant]


def to_dense(X: Any) -> FloatArray:
    """Return a dense or sparse matrix as a dense one."""
    return np.asarray(X.toarray() if sparse.issparse(X) else X)


def make_row_stochastic(matrix: SparseArray) -> SparseArray:
    """Return a sparse matrix of float32 with each row scaled to sum to 1. Zero rows are unchanged."""
    return sparse.diags_array(safe_divide(1.0, matrix.sum(axis=1)).astype(np.float32)) @ matrix


def fit_kmeans(points: FloatArray, n_clusters: int, rng: np.random.Generator, **options: Any) -> Any:
    """Return scikit-learn's fitted ``KMeans``, without its warning about fewer distinct points than `n_clusters`."""

    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return KMeans(n_clusters, random_state=draw_seed(rng), **options).fit(points)
