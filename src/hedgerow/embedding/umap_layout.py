"""A UMAP-like projection of vectors to two dimensions."""

import numpy as np

from hedgerow.core.array_types import FloatArray, RandomStateLike, SparseArray
from hedgerow.core.errors import InputError
from hedgerow.core.numerics.linalg import compute_principal_components, normalize_rows
from hedgerow.core.numerics.neighbors import build_neighbor_graph, find_nearest_neighbors
from hedgerow.core.runtime.seeds import draw_seed
lazy from hedgerow.embedding.kernels.umap_layout import optimize_layout

_LARGE_LAYOUT_POINTS = 3000
"""From this size on, the layout runs 250 epochs instead of 500."""


def layout(
    vectors: FloatArray, *, n_neighbours: int = 15, random_state: RandomStateLike = None
) -> FloatArray:
    """Project rows to the plane so that rows with a high cosine lie together.

    Neighbours attract and random pairs repel, as in UMAP, starting from the two leading principal components.
    Closeness on the map is meaningful; the size of a gap or a cluster is not. Costs O(n log n).

    Parameters
    ----------
    vectors : array-like of shape (n, n_dimensions)
        The rows.
    n_neighbours : int, default=15
        Neighbours that attract each row.
    random_state : int or numpy.random.Generator, optional
        Seed of every random choice.

    Returns
    -------
    ndarray of shape (n, 2)
        The points, centred and within [-1, 1].

    Raises
    ------
    InputError
        If `vectors` is not a matrix of finite numbers.

    References
    ----------
    McInnes, Healy and Melville (2018), *UMAP: Uniform Manifold Approximation and Projection*.

    Examples
    --------
    >>> layout(np.eye(5), random_state=0).shape
    (5, 2)
    """

    vectors = np.asarray(vectors, dtype=np.float32)
    if vectors.ndim != 2 or not np.isfinite(vectors).all():
        raise InputError("A layout needs a matrix of finite numbers, with a row for each point.")
    n_points = len(vectors)
    rng = np.random.default_rng(random_state)
    if n_points < 2:
        return np.zeros((n_points, 2))
    # Without the noise, equal rows would all choose the same few of their number as neighbours.
    vectors = normalize_rows(vectors) + 1e-3 * rng.standard_normal(vectors.shape, dtype=np.float32)
    pairs = _build_fuzzy_graph(vectors, n_neighbours, rng).tocoo()
    points = 0.1 * rng.standard_normal((n_points, 2))
    components = compute_principal_components(vectors, 2, random_state=rng)
    points[:, : components.shape[1]] += components * (10 / np.abs(components).max(initial=1e-9))
    periods = 1 / np.maximum(pairs.data, 1e-6, dtype=np.float64)
    heads = pairs.row.astype(np.int64)
    tails = pairs.col.astype(np.int64)
    optimize_layout(
        points, heads, tails, periods, 500 if n_points < _LARGE_LAYOUT_POINTS else 250, draw_seed(rng)
    )
    points -= (points.max(axis=0) + points.min(axis=0)) / 2
    return np.asarray(points / np.abs(points).max())


def _build_fuzzy_graph(vectors: FloatArray, k: int, rng: np.random.Generator) -> SparseArray:
    """Return UMAP's fuzzy graph: each row's nearest has weight 1, and its weights add up to log2(k)."""
    neighbor_indices, cosines = find_nearest_neighbors(vectors, k, n_trees=4, random_state=rng)
    distances = np.sqrt(np.maximum(1 - cosines, 0))
    excess_distances = distances - distances[:, :1]
    bandwidths = np.full((len(excess_distances), 1), 0.03)
    for step in range(12):
        is_too_wide = np.exp(-excess_distances / bandwidths).sum(axis=1, keepdims=True) > np.log2(k + 1)
        bandwidths *= np.exp(np.where(is_too_wide, -3.0, 3.0) / 2**step)
    graph = build_neighbor_graph(neighbor_indices, np.exp(-excess_distances / bandwidths))
    return graph + graph.T - graph.multiply(graph.T)
