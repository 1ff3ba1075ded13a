"""The index that predictors query: a history's distinct edges and co-occurrence counts, plain and time-decayed."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from hedgerow.core.algorithms.edge_hashing import hash_edges
from hedgerow.core.array_types import BoolArray, FloatArray, IntArray, SparseArray
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.jit.pair_keys import unpack_pair
from hedgerow.core.numerics.arrays import build_indptr, gather_row_indices
from hedgerow.core.operators import weights
from hedgerow.core.temporal import rank_timestamps
from hedgerow.core.transforms import bare, take_edges
from hedgerow.prediction.indexing import MAX_PAIRS_PER_MEMBER, append_zero_row, enumerate_pairs, find_sorted
from hedgerow.prediction.kernels.features import RELATIONS, UNLIMITED, sum_common_neighbors, sum_overlaps

MAX_INDEXED_PAIRS = 20_000_000
"""Limit on the pairs of the distinct edges. Beyond it, the latest and smallest edges are indexed first."""

DECAY_SCALES = (0.25, 0.05, 0.01)
"""The time constants of the decayed counts, as fractions of the number of edges in the history."""

_MAX_FULLY_INDEXED_SIZE = 129
"""A larger edge gets about as many pairs as one of this size, since each says less, but 4 a member at least."""


class Adjacency(NamedTuple):
    """The co-occurrence graph in CSR form, with an empty last row for unseen nodes."""

    indptr: IntArray
    neighbors: IntArray
    """Ascending within each row."""
    pair_indices: IntArray
    """The index of each entry in `HistoryIndex.pair_keys`."""


class HistoryIndex:
    """An index of a hypergraph `H` whose edges are in order of time.

    Each array of counts has a column for the whole history and, if `timed`, one for each of `scales`, in which an
    edge of age a (in edges since) counts exp(−a / (scale × n_edges)). It ends with a row of zeros, for absent keys.
    Edge weights count as duplicates.

    Attributes
    ----------
    unique_edges, edge_hashes, edge_counts
        The distinct edges, the latest first; their sorted hashes; and their counts.
    unique_edge_indices
        For each edge of `H`, its index in `unique_edges`.
    pair_keys, pair_counts, pair_edge_incidence
        The sorted keys of the co-occurring pairs, their counts, and the matrix of pairs by distinct edges.
    node_counts
        The degrees.
    """

    def __init__(self, H: Hypergraph, *, timed: bool, scales: tuple[float, ...] = DECAY_SCALES) -> None:
        self.H = H
        self.n_nodes = H.n_nodes
        self.timed = timed
        self.edge_hashes, ages, inverse = np.unique(
            hash_edges(H)[::-1], return_index=True, return_inverse=True
        )
        order = np.argsort(ages)
        self._index_by_hash_rank = np.append(np.argsort(order), len(order))
        self.unique_edges = take_edges(bare(H), H.n_edges - 1 - ages[order])
        self.unique_edge_indices = self._index_by_hash_rank[inverse][::-1]
        columns = [weights(H)]
        if timed:
            time_ranks = rank_timestamps(H)
            relative_ages = 1 - (time_ranks + np.bincount(time_ranks)[time_ranks] / 2) / H.n_edges
            columns += [columns[0] * np.exp(-relative_ages / scale) for scale in scales]
        self.edge_counts = np.column_stack(
            [np.bincount(self.unique_edge_indices, column, len(order) + 1) for column in columns]
        )
        self.node_counts = append_zero_row(self.unique_edges.incidence @ self.edge_counts[:-1])
        self._index_pairs()

    def _index_pairs(self) -> None:
        sizes = self.unique_edges.sizes
        max_pairs_per_member = _MAX_FULLY_INDEXED_SIZE // 2
        pairs_per_member = np.clip(
            _MAX_FULLY_INDEXED_SIZE * max_pairs_per_member // sizes, 4, max_pairs_per_member
        )
        pair_counts = np.minimum(sizes * (sizes - 1) // 2, sizes * pairs_per_member)
        order = np.argsort(sizes > 2 * MAX_PAIRS_PER_MEMBER, kind="stable")
        indexed = np.sort(order[np.cumsum(pair_counts[order]) <= MAX_INDEXED_PAIRS])
        self.n_unindexed = len(sizes) - len(indexed)
        indptr, keys = enumerate_pairs(take_edges(self.unique_edges, indexed), pairs_per_member[indexed])
        order = np.argsort(keys, kind="stable")
        keys = keys[order]
        self._pair_edges = np.repeat(indexed.astype(np.int32), np.diff(indptr))[order]
        del order
        starts = np.flatnonzero(np.diff(keys, prepend=-1))
        self.pair_keys = keys[starts]
        self._pair_indptr = np.append(starts, [len(keys)] * 2)
        self.pair_edge_incidence = sparse.csr_array(
            (np.ones(len(keys), np.float32), self._pair_edges, self._pair_indptr.astype(np.int32)),
            shape=(len(starts) + 1, len(sizes)),
        )
        self.pair_counts = self.pair_edge_incidence @ self.edge_counts[:-1]

    @cached_property
    def adjacency(self) -> Adjacency:
        """The co-occurrence graph."""
        u, v = unpack_pair(self.pair_keys)
        row_count = self.n_nodes + 1
        # The pair indices are stored plus 1, since a sparse sum drops zeros.
        values = np.arange(1, len(u) + 1, dtype=np.int32)
        upper = sparse.csr_array(
            (values, v, build_indptr(np.bincount(u, minlength=row_count))), (row_count,) * 2
        )
        matrix = upper + upper.T
        return Adjacency(
            matrix.indptr.astype(np.int64), matrix.indices.astype(np.int64, copy=False), matrix.data - 1
        )

    @cached_property
    def neighbor_counts(self) -> IntArray:
        """Each node's degree in the co-occurrence graph."""
        return np.diff(self.adjacency.indptr)

    @cached_property
    def normalized_pair_counts(self) -> FloatArray:
        """`pair_counts` with each edge's count divided by its size minus 1."""
        counts = self.edge_counts[:-1] / (self.unique_edges.sizes[:, None] - 1)
        return np.asarray(self.pair_edge_incidence @ counts.astype(np.float32))

    def find_edges(self, edges: Hypergraph) -> IntArray:
        """Return each edge's row of `edge_counts`: the last one if it has never occurred."""
        return self._index_by_hash_rank[find_sorted(self.edge_hashes, hash_edges(edges))]

    def find_pairs(self, keys: IntArray) -> IntArray:
        """Return each pair's row of `pair_counts`: the last one if it has never co-occurred."""
        return find_sorted(self.pair_keys, keys)

    def clip_nodes(self, nodes: IntArray) -> IntArray:
        """Return each node's row of `node_counts`: the last one if the history lacks it."""
        return np.minimum(nodes, self.n_nodes).astype(np.int64)

    def is_new(self, edges: Hypergraph) -> BoolArray:
        """Return which edges have never occurred."""
        return np.asarray(self.find_edges(edges) == self.unique_edges.n_edges)

    def is_contained(self, edges: Hypergraph) -> BoolArray:
        """Return which edges, of two or more members, are subsets of an edge of the history."""
        indptr, keys = enumerate_pairs(edges, 1)
        _, maxima = self.sum_overlaps(edges, indptr, self.find_pairs(keys))
        return np.asarray(maxima[:, 1] == 1)

    def gather_neighbors(self, nodes: IntArray) -> IntArray:
        """Return the concatenated neighbour lists of `nodes`."""
        return self.adjacency.neighbors[gather_row_indices(self.adjacency.indptr, self.clip_nodes(nodes))]

    def build_pair_matrix(self, values: FloatArray) -> SparseArray:
        """Return the symmetric matrix with one value for each pair, and an empty last row for unseen nodes."""
        indptr, neighbors, pair_indices = self.adjacency
        return sparse.csr_array((values[pair_indices], neighbors, indptr), shape=(self.n_nodes + 1,) * 2)

    def sum_common_neighbors(
        self, keys: IntArray, values: FloatArray, max_neighbors: int = UNLIMITED
    ) -> FloatArray:
        """Return Σ values[u, x] · values[v, x] over the common neighbours x of each pair (u, v).

        `values` has a row for each entry of `adjacency`. If both nodes have more than `max_neighbors` neighbours,
        the sum is estimated from that many.
        """
        u, v = map(self.clip_nodes, unpack_pair(keys))
        is_swapped = self.neighbor_counts[u] < self.neighbor_counts[v]
        hubs = np.where(is_swapped, v, u)
        others = np.where(is_swapped, u, v)
        sums = np.zeros((len(keys), values.shape[1]))
        entry_by_node = np.full(self.n_nodes + 1, -1)
        indptr, neighbors, _ = self.adjacency
        sum_common_neighbors(
            indptr, neighbors, values, hubs, others, np.argsort(hubs), max_neighbors, entry_by_node, sums
        )
        return sums

    def sum_overlaps(
        self,
        edges: Hypergraph,
        pair_indptr: IntArray,
        pair_indices: IntArray,
        max_edges_per_pair: int = UNLIMITED,
    ) -> tuple[FloatArray, FloatArray]:
        """Compare each edge with the latest `max_edges_per_pair` edges of the history that contain each of its pairs.

        Returns the counts for each of `RELATIONS`, and the largest Jaccard index and fraction of members covered.
        """
        sums = np.zeros((edges.n_edges, len(RELATIONS), self.edge_counts.shape[1]))
        maxima = np.zeros((edges.n_edges, 2))
        queries = (edges.indptr, edges.members, pair_indptr, pair_indices)
        unique = self.unique_edges
        history = (self._pair_indptr, self._pair_edges, unique.indptr, unique.members, self.edge_counts)
        node_marks = np.full(max(edges.n_nodes, self.n_nodes), -1)
        edge_marks = np.full(unique.n_edges, -1)
        sum_overlaps(*queries, *history, max_edges_per_pair, node_marks, edge_marks, sums, maxima)
        return sums, maxima
