"""Edges restricted to the frequent nodes, which are numbered by decreasing degree."""

from typing import NamedTuple

import numpy as np

from hedgerow.core.array_types import IntArray
from hedgerow.core.jit.decorators import njit_cached

SENTINEL = -1


class RankedEdges(NamedTuple):
    """Edge ``e`` holds the ascending ranks ``members[starts[e] : starts[e + 1] - 1]``, between two `SENTINEL` values.

    The entries ``node_indptr[v] : node_indptr[v + 1]`` of `edges` are the edges that hold rank ``v``, and those of
    `offsets` are its indices in `members`.
    """

    starts: IntArray
    members: IntArray
    node_indptr: IntArray
    edges: IntArray
    offsets: IntArray


def select_frequent_nodes(degrees: IntArray, min_count: int) -> IntArray:
    """Return the nodes of degree at least `min_count`, by decreasing degree."""
    nodes = np.flatnonzero(degrees >= min_count)
    return nodes[np.argsort(-degrees[nodes], kind="stable")]


@njit_cached()
def rank_edges(indptr: IntArray, members: IntArray, degrees: IntArray, nodes: IntArray) -> RankedEdges:
    """Index the edges on `nodes`, whose order gives the ranks. Two counting sorts take O(incidences)."""
    ranks = np.full(len(degrees), SENTINEL, np.int32)
    node_indptr = np.zeros(len(nodes) + 1, np.int64)
    for rank, node in enumerate(nodes):
        ranks[node] = rank
        node_indptr[rank + 1] = node_indptr[rank] + degrees[node]
    edges = np.empty(node_indptr[-1], np.int32)
    starts = np.ones(len(indptr), np.int64)
    cursors = node_indptr.copy()
    for edge in range(len(indptr) - 1):
        stop = starts[edge] + 1
        for node in members[indptr[edge] : indptr[edge + 1]]:
            rank = ranks[node]
            if rank != SENTINEL:
                edges[cursors[rank]] = edge
                cursors[rank] += 1
                stop += 1
        starts[edge + 1] = stop
    ranked_members = np.full(starts[-1], SENTINEL, np.int32)
    offsets = np.empty(len(edges), np.int64)
    cursors = starts.copy()
    for rank in range(len(nodes)):
        for entry in range(node_indptr[rank], node_indptr[rank + 1]):
            offset = cursors[edges[entry]]
            cursors[edges[entry]] = offset + 1
            ranked_members[offset] = rank
            offsets[entry] = offset
    return RankedEdges(starts, ranked_members, node_indptr, edges, offsets)
