"""Array helpers for edges of node indices and their pairs."""

import numpy as np

from hedgerow.core.array_types import Array, BoolArray, IntArray
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.jit.pair_keys import pack_unordered_pair
from hedgerow.core.numerics.arrays import build_indptr

MAX_PAIRS_PER_MEMBER = 15
"""In an edge of more than twice this many members, each is paired with this many others on either side."""


def build_edges(sizes: IntArray, members: IntArray, n_nodes: int) -> Hypergraph:
    """Return edges of node indices. Indices from `n_nodes` up are nodes that the history lacks."""
    node_count = max(n_nodes, int(members.max(initial=-1)) + 1)
    return Hypergraph.from_positions(build_indptr(sizes), members, np.arange(node_count))


def build_uniform_edges(rows: IntArray, n_nodes: int) -> Hypergraph:
    """Return an edge for each row of a matrix of node indices."""
    return build_edges(np.full(len(rows), rows.shape[1]), rows.ravel(), n_nodes)


def enumerate_pairs(
    edges: Hypergraph, pairs_per_member: int | IntArray = MAX_PAIRS_PER_MEMBER
) -> tuple[IntArray, IntArray]:
    """Return ``(indptr, keys)`` of each edge's unordered pairs: all, or in a large edge those of a circulant graph."""
    sizes = edges.sizes
    pair_counts = np.minimum(sizes * (sizes - 1) // 2, sizes * pairs_per_member)
    indptr = build_indptr(pair_counts)
    pair_edges = np.repeat(np.arange(len(sizes)), pair_counts)
    pair_sizes = sizes[pair_edges]
    starts = edges.indptr[pair_edges]
    offsets, ranks = np.divmod(np.arange(indptr[-1]) - indptr[pair_edges], pair_sizes)
    first = edges.members[starts + ranks]
    second = edges.members[starts + (ranks + offsets + 1) % pair_sizes]
    return indptr, pack_unordered_pair(first, second)


def find_sorted(keys: Array, queries: Array) -> IntArray:
    """Return the index of each query in the sorted `keys`, and ``len(keys)`` for one that is absent."""
    indices = np.searchsorted(keys, queries)
    if not len(keys):
        return indices
    return np.where(keys.take(indices, mode="clip") == queries, indices, len(keys))


def is_in_sorted(keys: Array, queries: Array) -> BoolArray:
    """Return which queries are in the sorted `keys`."""
    return np.asarray(find_sorted(keys, queries) < len(keys))


def append_zero_row(rows: Array) -> Array:
    """Return `rows` and then a row of zeros, which absent keys index."""
    return np.concatenate([rows, np.zeros((1, *rows.shape[1:]), rows.dtype)])
