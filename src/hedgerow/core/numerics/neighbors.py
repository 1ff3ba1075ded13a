"""Nearest neighbors by cosine: exact on small inputs, by a random projection forest on large ones."""

import numpy as np
from scipy import sparse

from hedgerow.core.array_types import FloatArray, IntArray, RandomStateLike, SparseArray
from hedgerow.core.errors import InputError, check_range
from hedgerow.core.numerics.linalg import make_row_stochastic, normalize_rows
lazy from hedgerow.core.numerics.random_projection_forest import search_forest

MAX_EXACT_ROWS = 6000
"""Up to this many rows, comparing every pair is no slower than the forest."""

_BLOCK_CELLS = 1 << 22


def find_nearest_neighbors(
    vectors: FloatArray,
    k: int,
    *,
    exact: bool | None = None,
    n_trees: int = 8,
    random_state: RandomStateLike = None,
) -> tuple[IntArray, FloatArray]:
    """Return ``(indices, cosines)`` of the `k` nearest other rows of each row, nearest first.

    With n rows, at most n - 1 are returned. Above `MAX_EXACT_ROWS` rows, unless `exact` is set, only rows that
    share a leaf in one of `n_trees` random projection trees are compared. That is approximate, in O(n log n).

    Examples
    --------
    >>> find_nearest_neighbors(np.array([[1.0, 0.0], [0.0, 1.0], [2.0, 0.1]]), 1)[0].tolist()
    [[2], [2], [0]]
    """
    check_range("k", k, 1)
    check_range("n_trees", n_trees, 1)
    points = normalize_rows(np.asarray(vectors, dtype=np.float32))
    if not np.isfinite(points).all():
        raise InputError("Nearest neighbors require finite vectors; got NaN or infinity.")
    row_count = len(points)
    k = min(k, len(points) - 1)
    if k < 1:
        return np.zeros((row_count, 0), dtype=np.int32), np.zeros((row_count, 0), dtype=np.float32)
    if exact or (exact is None and row_count <= MAX_EXACT_ROWS):
        indices, cosines = _search_exhaustively(points, k)
    else:
        indices, cosines = search_forest(points, k, np.random.default_rng(random_state).spawn(n_trees))
    order = np.argsort(-cosines, axis=1)
    return np.take_along_axis(indices, order, 1), np.take_along_axis(cosines, order, 1)


def build_neighbor_graph(
    indices: IntArray, values: FloatArray | None = None, n_columns: int | None = None
) -> SparseArray:
    """Return the CSR array, by default square, with a value (by default 1) from each row to each neighbor."""
    row_count, k = indices.shape
    data = np.ones(row_count * k, dtype=np.float32) if values is None else values.ravel()
    return sparse.csr_array(
        (data, indices.ravel(), np.arange(row_count + 1) * k),
        shape=(row_count, n_columns or row_count),
        copy=True,
    )


def build_neighbor_transition_matrix(
    vectors: FloatArray, k: int, *, random_state: RandomStateLike = None
) -> SparseArray:
    """Return the transition matrix of the walk on the ``k``-nearest-neighbor graph plus its transpose."""
    graph = build_neighbor_graph(find_nearest_neighbors(vectors, k, random_state=random_state)[0])
    return make_row_stochastic(graph + graph.T)


def _search_exhaustively(points: FloatArray, k: int) -> tuple[IntArray, FloatArray]:
    """Compare every pair of rows, in blocks. The neighbors of a row are unsorted."""
    row_count = len(points)
    indices = np.empty((row_count, k), dtype=np.int32)
    cosines = np.empty((row_count, k), dtype=np.float32)
    block_rows = max(1, _BLOCK_CELLS // row_count)
    for start in range(0, row_count, block_rows):
        rows = slice(start, start + block_rows)
        block = -points[rows] @ points.T
        np.fill_diagonal(block[:, start:], np.inf)
        indices[rows] = np.argpartition(block, k - 1, axis=1)[:, :k]
        cosines[rows] = -np.take_along_axis(block, indices[rows], axis=1)
    return indices, cosines
