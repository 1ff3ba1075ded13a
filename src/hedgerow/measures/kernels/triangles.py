"""Triangles of the projection, and triples within edges."""

import numpy as np

from hedgerow.core.array_types import IntArray
from hedgerow.core.jit.decorators import njit_cached
from hedgerow.core.jit.intrinsics import popcount


@njit_cached()
def count_sparse_triangles(sources: IntArray, indptr: IntArray, heads: IntArray) -> IntArray:
    """Count for each node the triangles of an acyclic orientation whose first node is in `sources`."""
    counts = np.zeros(len(indptr) - 1, dtype=np.int64)
    is_head = np.zeros(len(indptr) - 1, dtype=np.int8)
    for u in sources:
        for v in heads[indptr[u] : indptr[u + 1]]:
            is_head[v] = 1
        for v in heads[indptr[u] : indptr[u + 1]]:
            n_closed = 0
            for w in heads[indptr[v] : indptr[v + 1]]:
                counts[w] += is_head[w]
                n_closed += is_head[w]
            counts[u] += n_closed
            counts[v] += n_closed
        for v in heads[indptr[u] : indptr[u + 1]]:
            is_head[v] = 0
    return counts


@njit_cached()
def count_dense_triangles(core: IntArray, indptr: IntArray, heads: IntArray) -> IntArray:
    """Count for each node of `core` its triangles within the core, by intersecting bit sets."""
    core_indices = np.zeros(len(indptr), dtype=np.uint32)
    counts = np.zeros(len(core), dtype=np.int64)
    for index, u in enumerate(core):
        core_indices[u] = index
    bits = np.zeros((len(core), (len(core) + 63) // 64), dtype=np.int64)
    for a, u in enumerate(core):
        for entry in range(indptr[u], indptr[u + 1]):
            b = core_indices[heads[entry]]
            bits[a, b >> 6] |= 1 << (b & 63)
            bits[b, a >> 6] |= 1 << (a & 63)
    for a, u in enumerate(core):
        for entry in range(indptr[u], indptr[u + 1]):
            b = core_indices[heads[entry]]
            n_common = 0
            for word in range(bits.shape[1]):
                n_common += popcount(bits[a, word] & bits[b, word])
            counts[a] += n_common
            counts[b] += n_common
    return counts // 2


@njit_cached()
def count_triples(
    sources: IntArray, indptr: IntArray, members: IntArray, node_indptr: IntArray, edges: IntArray
) -> tuple[int, int]:
    """Count the triples u < v < w inside an edge, for each source u, by chaining u's edges under each v."""
    chain_heads = np.full(len(node_indptr), -1)
    stamps = np.full(len(node_indptr), -1)
    total = 0
    steps = 0
    stamp = 0
    for u in sources:
        capacity = 0
        for e in edges[node_indptr[u] : node_indptr[u + 1]]:
            capacity += indptr[e + 1] - indptr[e]
        chain = np.empty(
            (capacity, 3), dtype=np.int64
        )  # An incidence of v, the end of its edge, the next link.
        n_links = 0
        for e in edges[node_indptr[u] : node_indptr[u + 1]]:
            for incidence in range(indptr[e], indptr[e + 1] - 1):
                if members[incidence] > u:
                    chain[n_links, 0] = incidence
                    chain[n_links, 1] = indptr[e + 1]
                    chain[n_links, 2] = chain_heads[members[incidence]]
                    chain_heads[members[incidence]] = n_links
                    n_links += 1
        for entry in range(n_links):
            v = members[chain[entry, 0]]
            link = chain_heads[v]
            chain_heads[v] = -1
            stamp += 1
            if link >= 0 and chain[link, 2] < 0:  # The pair is in one edge, so no triple repeats.
                total += chain[link, 1] - chain[link, 0] - 1
                continue
            while link >= 0:
                incidence = chain[link, 0]
                stop = chain[link, 1]
                next_link = chain[link, 2]
                for w in members[incidence + 1 : stop]:
                    total += stamps[w] != stamp
                    stamps[w] = stamp
                steps += stop - incidence
                link = next_link
        steps += 4 * capacity
    return total, steps
