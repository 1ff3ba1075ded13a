"""The ranker's features of a candidate: its members, their co-occurrences, and the earlier edges that overlap it."""

import numpy as np

from hedgerow.core.array_types import Array, FloatArray, IntArray
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.jit.pair_keys import pack_pair, unpack_pair
from hedgerow.core.numerics.arrays import reduce_rows, safe_divide, summarize_rows
from hedgerow.core.runtime.parallel import parallel_map
from hedgerow.core.transforms import take_edges
from hedgerow.prediction.history_index import HistoryIndex
from hedgerow.prediction.indexing import (
    MAX_PAIRS_PER_MEMBER,
    append_zero_row,
    build_uniform_edges,
    enumerate_pairs,
)

_MAX_NEIGHBORS = 256
"""The common neighbours of two hubs are estimated from this many, which bounds the cost of a pair."""

_MAX_EDGES_PER_PAIR = 48
"""A candidate is compared with this many of the latest edges that contain each of its pairs."""

_BLOCK_PAIRS = 150_000
"""Pairs in one parallel task."""


class FeatureExtractor:
    """Computes the features of candidates from one history. Each costs O(size), whatever its members' degrees."""

    def __init__(self, index: HistoryIndex) -> None:
        self.index = index
        self._step_weights = _compute_step_weights(index)
        edges = index.unique_edges
        # Each distinct edge counts once, decayed from its first occurrence: the rate of forming new edges.
        novelty = np.ones((edges.n_edges, 1))
        if index.timed:
            first_times = np.zeros(edges.n_edges)
            first_times[index.unique_edge_indices[::-1]] = np.arange(index.H.n_edges) / index.H.n_edges
            novelty = np.exp(-first_times[:, None] / [np.inf, 0.1])
        self._pair_novelty = index.pair_edge_incidence @ novelty.astype(np.float32)
        size_classes = np.minimum(edges.sizes, 4)[:, None] == [2, 3, 4]
        novelty_by_size = np.where(size_classes, novelty[:, -1:], 0)
        node_novelty = append_zero_row(edges.incidence @ np.column_stack([novelty, novelty_by_size]))
        degrees = append_zero_row(edges.degrees)
        self._mean_log_sizes = safe_divide(append_zero_row(edges.incidence @ np.log(edges.sizes)), degrees)
        counts = map(_log_transform, (index.node_counts, node_novelty, index.neighbor_counts))
        self._node_features = np.column_stack([*counts, self._mean_log_sizes, degrees == 0]).astype(
            np.float32
        )

    def transform(self, edges: Hypergraph) -> FloatArray:
        """Return a row of float32 for each edge."""
        pair_counts = edges.sizes * np.minimum(edges.sizes, 2 * MAX_PAIRS_PER_MEMBER) // 2
        boundaries = np.flatnonzero(np.diff(np.cumsum(pair_counts) // _BLOCK_PAIRS)) + 1
        blocks = [take_edges(edges, indices) for indices in np.split(np.arange(edges.n_edges), boundaries)]
        # Passed as a shared argument, so that a distributed executor sends the index once.
        return np.concatenate(parallel_map(_transform_block, blocks, self))

    def transform_block(self, edges: Hypergraph) -> FloatArray:
        """Return `transform` of `edges`, computed on one thread."""
        index = self.index
        sizes = edges.sizes
        pair_indptr, keys = enumerate_pairs(edges)
        unique_keys, inverse = np.unique(keys, return_inverse=True)
        pair_indices = index.find_pairs(unique_keys)
        pair_features = self._compute_pair_features(unique_keys, pair_indices)[inverse]
        overlap_sums, overlap_maxima = index.sum_overlaps(
            edges, pair_indptr, pair_indices[inverse], _MAX_EDGES_PER_PAIR
        )
        strengths = _log_transform(index.pair_counts[pair_indices][:, ::2])[inverse]
        member_strengths = _average_pairs_by_member(edges, pair_indptr, keys, strengths)
        nodes = index.clip_nodes(edges.members)
        size_mismatch = np.abs(self._mean_log_sizes[nodes] - np.log(sizes[edges.owners]))
        member_features = np.column_stack([self._node_features[nodes], member_strengths, size_mismatch])
        columns = [
            np.log(np.maximum(sizes, 1)),
            sizes[:, None] == [2, 3],
            _log_transform(index.edge_counts[index.find_edges(edges)]),
            _log_transform(overlap_sums.reshape(len(sizes), overlap_sums.shape[1] * overlap_sums.shape[2])),
            overlap_maxima,
            *summarize_rows(pair_features, pair_indptr),
            *summarize_rows(member_features.astype(np.float32), edges.indptr),
        ]
        return np.column_stack(columns).astype(np.float32, copy=False)

    def _compute_pair_features(self, keys: IntArray, pair_indices: IntArray) -> FloatArray:
        index = self.index
        u, v = map(index.clip_nodes, unpack_pair(keys))
        path_sums = index.sum_common_neighbors(keys, self._step_weights, _MAX_NEIGHBORS)
        intersections = path_sums[:, 0]
        unions = np.maximum(
            index.neighbor_counts[u] + index.neighbor_counts[v] - intersections, intersections
        )
        counts = index.pair_counts[pair_indices]
        dyads = build_uniform_edges(np.column_stack(unpack_pair(keys)), index.n_nodes)
        degrees = (index.node_counts[u, 0], index.node_counts[v, 0])
        columns = [
            _log_transform(counts),
            _log_transform(self._pair_novelty[pair_indices]),
            _log_transform(index.edge_counts[index.find_edges(dyads), ::2]),
            counts[:, 0] > 0,
            np.sqrt(safe_divide(counts[:, 0], np.minimum(*degrees))),
            np.sqrt(safe_divide(counts[:, 0], np.maximum(*degrees))),
            _log_transform(path_sums[:, :2]),
            safe_divide(intersections, unions),
            path_sums[:, 2:],
        ]
        return np.column_stack(columns).astype(np.float32)


def _transform_block(edges: Hypergraph, extractor: FeatureExtractor) -> FloatArray:
    return extractor.transform_block(edges)


def _log_transform(counts: Array) -> FloatArray:
    """Return ln(1 + 10 x), which is 0 at 0 and still separates the small values of decayed counts."""
    return np.log1p(np.multiply(counts, 10, dtype=np.float32))


def _compute_step_weights(index: HistoryIndex) -> FloatArray:
    """Return weights whose two-step sums are common neighbours, resource allocation, and Hellinger affinities."""
    indptr, neighbors, pair_indices = index.adjacency
    count_columns = (0, -2) if index.timed else (0,)
    step_weights = np.ones((len(neighbors), 2 + len(count_columns)), np.float32)
    step_weights[:, 1] = (np.maximum(index.neighbor_counts, 1) ** -0.5).astype(np.float32)[neighbors]
    for column, count_column in enumerate(count_columns, 2):
        counts = index.normalized_pair_counts[pair_indices, count_column]
        totals = np.repeat(reduce_rows(counts, indptr) + 1e-30, index.neighbor_counts)
        step_weights[:, column] = np.sqrt(counts / totals)
    return step_weights


def _average_pairs_by_member(
    edges: Hypergraph, pair_indptr: IntArray, keys: IntArray, values: FloatArray
) -> FloatArray:
    """Return for each incidence the mean of `values` over the pairs of its edge that contain its node."""
    pair_edges = np.repeat(np.arange(edges.n_edges), np.diff(pair_indptr))
    endpoint_keys = np.concatenate([pack_pair(pair_edges, nodes) for nodes in unpack_pair(keys)])
    incidences = np.searchsorted(pack_pair(edges.owners, edges.members), endpoint_keys)
    totals = np.column_stack(
        [np.bincount(incidences, np.tile(column, 2), edges.n_incidences) for column in values.T]
    )
    return safe_divide(totals, np.bincount(incidences, minlength=edges.n_incidences)[:, None])
