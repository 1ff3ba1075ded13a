"""The adjacency index of a simple graph, and the queries that all kernels share."""

from typing import NamedTuple

import numpy as np

from hedgerow.core.array_types import Array
from hedgerow.core.jit.decorators import njit_cached, njit_no_allocation


class AdjacencyIndex(NamedTuple):
    """CSR adjacency lists, with an open-addressing hash table for each node.

    Node ``v`` has the ascending ``neighbors[indptr[v]:indptr[v + 1]]``, joined by the pairs in ``pair_indices``. Pair
    ``e`` joins ``endpoints[e, 0] < endpoints[e, 1]``. The rows ``hash_table[table_indptr[v]:table_indptr[v + 1]]`` map
    v's neighbors to their pairs; one table per node keeps consecutive lookups in the CPU cache.
    """

    indptr: Array
    neighbors: Array
    pair_indices: Array
    endpoints: Array
    table_indptr: Array
    hash_table: Array


@njit_cached(inline="always")
def _find_slot(table_indptr: Array, hash_table: Array, u: int, v: int) -> int:
    start = np.uint64(table_indptr[u])
    mask = np.uint64(table_indptr[u + 1]) - start - np.uint64(1)
    # Fibonacci hashing, then linear probing.
    probe = (np.uint64(v) * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(36)) & mask
    while (hash_table[start + probe, 0] != v) & (hash_table[start + probe, 0] >= 0):
        probe = (probe + np.uint64(1)) & mask
    return start + probe  # type: ignore[return-value]


@njit_no_allocation
def fill_hash_tables(graph: AdjacencyIndex) -> None:
    """Insert each node's neighbors into its hash table, which must be filled with −1."""
    for u in range(len(graph.indptr) - 1):
        for index in range(graph.indptr[u], graph.indptr[u + 1]):
            slot = _find_slot(graph.table_indptr, graph.hash_table, u, graph.neighbors[index])
            graph.hash_table[slot, 0] = graph.neighbors[index]
            graph.hash_table[slot, 1] = graph.pair_indices[index]


@njit_cached(_nrt=False, forceinline=True)
def find_pair(graph: AdjacencyIndex, u: int, v: int) -> int:
    """Return the index of the pair of `u` and `v`, or −1 if they are not adjacent. `u` must not be isolated."""
    return graph.hash_table[_find_slot(graph.table_indptr, graph.hash_table, u, v), 1]  # type: ignore[no-any-return]


@njit_no_allocation
def list_common_neighbors(graph: AdjacencyIndex, u: int, v: int, out: Array) -> int:
    """Fill rows of `out` with each common neighbor, ascending, and its two pairs. Return their number."""
    if graph.indptr[u + 1] - graph.indptr[u] > graph.indptr[v + 1] - graph.indptr[v]:
        u, v = v, u
    neighbor_count = 0
    for index in range(graph.indptr[u], graph.indptr[u + 1]):
        pair = find_pair(graph, v, graph.neighbors[index])
        out[neighbor_count, 0] = graph.neighbors[index]
        out[neighbor_count, 1] = graph.pair_indices[index]
        out[neighbor_count, 2] = pair
        neighbor_count += pair >= 0  # Branch-free: the row of a non-neighbor is overwritten.
    return neighbor_count


def allocate_common_neighbor_buffer(graph: AdjacencyIndex) -> Array:
    """Return an output array for `list_common_neighbors`."""
    return np.empty((np.diff(graph.indptr).max(initial=0) + 1, 3), np.int32)


@njit_no_allocation
def list_clique_pairs(graph: AdjacencyIndex, indptr: Array, members: Array, out: Array) -> None:
    """Fill `out` with the pair indices of each edge in turn."""
    output_index = 0
    for edge in range(len(indptr) - 1):
        for i in range(indptr[edge], indptr[edge + 1]):
            for j in range(indptr[edge], i):
                out[output_index] = find_pair(graph, members[i], members[j])
                output_index += 1


@njit_cached()
def sum_triangle_weights(indptr: Array, neighbors: Array, pair_indices: Array, weights: Array) -> Array:
    """Return for each pair the sum, over its triangles, of the smaller of the other two weights.

    The CSR arrays list each pair once, at its endpoint of lower degree, so a hub costs only its triangles.
    """
    sums = np.zeros(len(weights), np.int64)
    entry_by_neighbor = np.full(len(indptr), -1, np.int64)
    for u in range(len(indptr) - 1):
        for index in range(indptr[u], indptr[u + 1]):
            entry_by_neighbor[neighbors[index]] = index
        for index in range(indptr[u], indptr[u + 1]):
            pair_uv = pair_indices[index]
            v = neighbors[index]
            for second_index in range(indptr[v], indptr[v + 1]):
                if entry_by_neighbor[neighbors[second_index]] >= indptr[u]:
                    pair_vw = pair_indices[second_index]
                    pair_uw = pair_indices[entry_by_neighbor[neighbors[second_index]]]
                    sums[pair_uv] += min(weights[pair_vw], weights[pair_uw])
                    sums[pair_vw] += min(weights[pair_uv], weights[pair_uw])
                    sums[pair_uw] += min(weights[pair_uv], weights[pair_vw])
    return sums
