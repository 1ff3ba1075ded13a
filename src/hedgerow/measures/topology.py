"""The downward closure of a hypergraph as a simplicial complex: Betti numbers and Hodge Laplacians."""

from itertools import combinations, pairwise
from math import comb

import numpy as np
from scipy import sparse

from hedgerow.core.array_types import Array, IntArray, SparseArray
from hedgerow.core.errors import check_range
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.ignored_fields import declare_used_fields
from hedgerow.core.limits import MAX_PAIRS, check_limit
from hedgerow.core.numerics.arrays import gather_row_indices
from hedgerow.core.transforms import bare, drop_repeats, dual, filter_edges, take_edges
from hedgerow.measures.kernels.simplices import find_pivot_rows
from hedgerow.measures.simpliciality import find_containment

MAX_SIMPLICES = 50_000_000
"""Maximum number of subsets of the edges that are listed, duplicates included."""

_MAX_COLLAPSE_ROUNDS = 10


class _Complex:
    """The simplices up to a dimension, each as ascending node indices, in lexicographic order."""

    def __init__(self, H: Hypergraph, max_dimension: int) -> None:
        sizes, counts = np.unique(H.sizes, return_counts=True)
        subset_count = sum(
            count * comb(size, dimension + 1)
            for size, count in zip(sizes.tolist(), counts.tolist(), strict=True)
            for dimension in range(1, max_dimension + 1)
        )
        check_limit(
            "simplices",
            min(subset_count, 10**300),
            MAX_SIMPLICES,
            "Lower the dimension, or leave out the largest edges.",
        )
        edges_by_size = [
            H.members[gather_row_indices(H.indptr, np.flatnonzero(H.sizes == size))].reshape(count, size)
            for size, count in zip(sizes, counts, strict=True)
        ]
        self._node_count = H.n_nodes
        self.simplices: list[IntArray] = [np.arange(H.n_nodes)[:, None]]
        # A simplex's key is its last node, and the index of the face without that node.
        self._keys: list[IntArray] = [np.arange(H.n_nodes)]
        for length in range(2, max_dimension + 2):
            blocks = [
                edges[
                    :, np.fromiter(combinations(range(edges.shape[1]), length), (np.int32, length))
                ].reshape(-1, length)
                for edges in edges_by_size
            ]
            rows = np.concatenate([np.empty((0, length), np.int32), *blocks])
            keys, first = np.unique(
                self._find_indices(rows[:, :-1]) * H.n_nodes + rows[:, -1], return_index=True
            )
            self._keys.append(keys)
            self.simplices.append(rows[first])

    def _find_indices(self, rows: IntArray) -> IntArray:
        indices = rows[:, 0].astype(np.int64)
        for dimension in range(1, rows.shape[1]):
            indices = np.searchsorted(self._keys[dimension], indices * self._node_count + rows[:, dimension])
        return indices

    def build_coboundary(self, dimension: int) -> SparseArray:
        """Return the signed incidence matrix of the simplices of `dimension` + 1 by those of `dimension`."""
        cofaces = self.simplices[dimension + 1]
        length = dimension + 2
        faces = np.column_stack(
            [self._find_indices(np.delete(cofaces, omitted, axis=1)) for omitted in range(length)]
        )
        signs = np.tile((-1.0) ** np.arange(length), len(cofaces))
        shape = len(cofaces), len(self.simplices[dimension])
        return sparse.csr_array((signs, faces.ravel(), np.arange(len(cofaces) + 1) * length), shape=shape)


def _keep_maximal_edges(H: Hypergraph) -> Hypergraph:
    H = drop_repeats(filter_edges(H, min_size=1))
    return take_edges(H, find_containment(H)[1])


def _collapse_strongly(H: Hypergraph) -> Hypergraph:
    """Remove nested edges, and nodes whose edges all contain one other node. That preserves the homotopy type."""
    for _ in range(_MAX_COLLAPSE_ROUNDS):
        incidence_count = H.n_incidences
        H = dual(_keep_maximal_edges(dual(_keep_maximal_edges(H))))
        if H.n_incidences == incidence_count:
            break
    return H


@declare_used_fields()
def compute_betti_numbers(H: Hypergraph, *, max_dimension: int = 2) -> IntArray:
    """Compute the Betti numbers, over GF(2), of the complex of all nodes and all subsets of the edges.

    They count the components, the independent loops, the enclosed voids, and so on. The complex is first shrunk by
    strong collapses; its coboundary matrices are then reduced with clearing.

    Parameters
    ----------
    H : Hypergraph
        The hypergraph. An isolated node is a component. Weights and directions are ignored.
    max_dimension : int, default=2
        The highest dimension.

    Returns
    -------
    ndarray of shape (max_dimension + 1,)
        The Betti numbers from dimension 0.

    Raises
    ------
    LimitError
        If the collapsed edges have more than 50 million subsets of up to ``max_dimension + 2`` nodes.

    Examples
    --------
    >>> compute_betti_numbers(Hypergraph.from_edges([[1, 2], [2, 3], [1, 3], [4, 5, 6]])).tolist()
    [2, 1, 0]
    """
    check_range("max_dimension", max_dimension, 0)
    simplicial_complex = _Complex(_collapse_strongly(bare(H)), max_dimension + 1)
    is_pivot = np.zeros(len(simplicial_complex.simplices[0]), dtype=bool)
    ranks = [0]
    for dimension in range(max_dimension + 1):
        matrix = simplicial_complex.build_coboundary(dimension).tocsc()
        is_pivot = find_pivot_rows(
            matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32), is_pivot, matrix.shape[0]
        )
        ranks.append(int(is_pivot.sum()))
    simplex_counts = map(len, simplicial_complex.simplices[:-1])
    betti_numbers = np.array(
        [count - sum(pair) for count, pair in zip(simplex_counts, pairwise(ranks), strict=True)]
    )
    betti_numbers[0] += np.count_nonzero(H.degrees == 0)
    return betti_numbers


@declare_used_fields()
def build_hodge_laplacian(H: Hypergraph, *, dimension: int = 1) -> tuple[SparseArray, Array]:
    """Build the Hodge Laplacian BₖᵀBₖ + Bₖ₊₁Bₖ₊₁ᵀ of the complex of all subsets of the edges.

    Parameters
    ----------
    H : Hypergraph
        The hypergraph. Weights and directions are ignored.
    dimension : int, default=1
        The dimension k of the simplices, which have k + 1 nodes. Each is oriented by the node order.

    Returns
    -------
    laplacian : scipy.sparse.csr_array of shape (n_simplices, n_simplices)
        Its kernel has the dimension of the k-th Betti number over the reals.
    simplices : ndarray of shape (n_simplices, dimension + 1)
        The node ids of each row.

    Raises
    ------
    LimitError
        If the edges have more than 50 million subsets of up to ``dimension + 2`` nodes, or the matrix could have
        more than 400 million entries.

    Examples
    --------
    >>> laplacian, simplices = build_hodge_laplacian(Hypergraph.from_edges([["a", "b", "c"]]))
    >>> laplacian.diagonal().tolist(), simplices.tolist()
    ([3.0, 3.0, 3.0], [['a', 'b'], ['a', 'c'], ['b', 'c']])
    """
    check_range("dimension", dimension, 0)
    simplicial_complex = _Complex(_keep_maximal_edges(bare(H)), dimension + 1)
    upper = simplicial_complex.build_coboundary(dimension)
    laplacian = upper.T @ upper
    if dimension > 0:
        lower = simplicial_complex.build_coboundary(dimension - 1)
        entry_count = np.square(np.bincount(lower.indices), dtype=float).sum()
        check_limit("entries in the matrix", entry_count, MAX_PAIRS, "Leave out the nodes of highest degree.")
        laplacian += lower @ lower.T
    return sparse.csr_array(laplacian), H.node_ids[simplicial_complex.simplices[dimension]]
