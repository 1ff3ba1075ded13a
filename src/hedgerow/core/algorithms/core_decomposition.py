"""Core decomposition, by repeatedly removing a node of minimum degree. Weights are ignored."""

import numpy as np

from hedgerow.core.algorithms.edge_hashing import find_first_occurrences, hash_edges, make_node_codes
from hedgerow.core.array_types import Array, IntArray
from hedgerow.core.errors import check_range
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.jit.decorators import njit_no_allocation
from hedgerow.core.jit.hash_table import add_count, add_counts, create_hash_table
from hedgerow.core.numerics.arrays import build_indptr


def core_numbers(H: Hypergraph) -> IntArray:
    """Return for each node the largest k whose k-core contains it.

    The k-core is the largest set of nodes that each lie in k edges wholly inside the set. Duplicate edges and
    edges of size 1 count, as they do for the degree. Costs O(incidences).

    Parameters
    ----------
    H : Hypergraph
        The hypergraph. Weights are ignored.

    Returns
    -------
    ndarray of shape (n_nodes,)
        Core numbers in node order.

    Examples
    --------
    >>> core_numbers(Hypergraph.from_edges([[1, 2], [2, 3], [1, 3], [3, 4, 5]])).tolist()
    [2, 2, 2, 1, 1]
    """
    return _compute_core_numbers(H, H.sizes.copy(), H.sizes.copy())


def hypercore_numbers(H: Hypergraph, *, s: int = 2) -> IntArray:
    """Return for each node the largest k whose (k, s) hyper-core contains it.

    That is the largest set of nodes that each lie in k distinct edges of size at least `s`, when edges are
    restricted to the set. Costs O(incidences).

    Parameters
    ----------
    H : Hypergraph
        The hypergraph. Weights are ignored.
    s : int, default=2
        Minimum size of a restricted edge.

    Returns
    -------
    ndarray of shape (n_nodes,)
        Hyper-core numbers in node order.

    Raises
    ------
    InputError
        If `s` is less than 1.

    References
    ----------
    Mancastroppa, Iacopini, Petri and Barrat (2023), *Hyper-cores promote localization and efficient seeding in
    higher-order processes*.

    Examples
    --------
    >>> hypercore_numbers(Hypergraph.from_edges([[1, 2, 4], [2, 3, 5], [1, 3], [1, 3]])).tolist()
    [2, 2, 1, 2, 1]
    """
    check_range("s", s, 1)
    is_counted = (H.sizes >= s) & (find_first_occurrences(H) == np.arange(H.n_edges))
    return _compute_core_numbers(H, H.sizes * is_counted, np.full(H.n_edges, s))


def _compute_core_numbers(H: Hypergraph, sizes: IntArray, min_sizes: IntArray) -> IntArray:
    degrees = np.bincount(H.members[sizes[H.owners] > 0], minlength=H.n_nodes)
    order = np.argsort(degrees, kind="stable")
    bucket_starts = build_indptr(np.bincount(degrees))
    codes = make_node_codes(H.n_nodes).view(np.int64)
    hashes = hash_edges(H).view(np.int64)
    edge_counts = create_hash_table(int(np.count_nonzero(sizes)) + 2)
    add_counts(edge_counts, hashes[sizes > 0], 1)
    _peel_nodes(
        H.indptr,
        H.members,
        *H.by_node,
        sizes,
        min_sizes,
        degrees,
        order,
        np.argsort(order),
        bucket_starts,
        codes,
        hashes,
        edge_counts,
    )
    return degrees


@njit_no_allocation
def _peel_nodes(
    indptr: Array,
    members: Array,
    node_indptr: Array,
    edges: Array,
    sizes: Array,
    min_sizes: Array,
    degrees: Array,
    order: Array,
    ranks: Array,
    bucket_starts: Array,
    codes: Array,
    hashes: Array,
    edge_counts: Array,
) -> None:
    """Overwrite `degrees` with core numbers. An edge is removed once it is below its minimum size or a duplicate.

    `order` stays sorted by degree, in buckets that begin at `bucket_starts` (Batagelj and Zaveršnik).
    """
    for index in range(len(order)):
        node = order[index]
        for edge in edges[node_indptr[node] : node_indptr[node + 1]]:
            if sizes[edge] == 0:
                continue
            add_count(edge_counts, hashes[edge], -1)
            sizes[edge] -= 1
            hashes[edge] -= codes[node]
            if sizes[edge] >= min_sizes[edge]:
                if add_count(edge_counts, hashes[edge], 1) == 1:
                    continue
                add_count(edge_counts, hashes[edge], -1)
            sizes[edge] = 0
            for other in members[indptr[edge] : indptr[edge + 1]]:
                if degrees[other] > degrees[node]:
                    front = bucket_starts[degrees[other]]
                    displaced = order[front]
                    order[front] = other
                    order[ranks[other]] = displaced
                    ranks[displaced] = ranks[other]
                    ranks[other] = front
                    bucket_starts[degrees[other]] += 1
                    degrees[other] -= 1
