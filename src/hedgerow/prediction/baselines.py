"""The baseline scores. W counts the edges that contain both of two nodes, and Γ is a node's set of neighbours.

Benson, Abebe, Schaub, Jadbabaie and Kleinberg, "Simplicial closure and higher-order link prediction", PNAS 2018.
Kumar, Darwin, Parthasarathy and Ravindran, "HPRA: Hyperedge prediction using resource allocation", WebSci 2020.
"""

from abc import abstractmethod
from dataclasses import dataclass

import numpy as np
lazy from scipy.sparse.linalg import eigsh
lazy from scipy.special import gammaln, logsumexp

from hedgerow.core.array_types import BoolArray, FloatArray, IntArray
from hedgerow.core.errors import check_range
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.jit.pair_keys import unpack_pair
from hedgerow.core.limits import check_limit
from hedgerow.core.numerics.arrays import average_rows, reduce_rows, safe_divide
from hedgerow.core.temporal import has_timeline
from hedgerow.prediction.base import Predictor
from hedgerow.prediction.history_index import DECAY_SCALES, HistoryIndex
from hedgerow.prediction.indexing import append_zero_row, enumerate_pairs
lazy from hedgerow.communities import BlockModel

MAX_WALK_NODES = 5_000
"""Limit on the nodes for the scores that invert a node-by-node matrix."""


@dataclass(kw_only=True, eq=False)
class Baseline(Predictor):
    """Base class of the scores without training. Above 31 members, an edge's pairs are 15 for each member.

    Parameters
    ----------
    recency : float, optional
        With times, an edge's count decays by a factor e over this fraction of the history. It does not affect the
        scores that only depend on whether two nodes have co-occurred.
    pool_size : int, default=60000
        Maximum number of candidates that `top` ranks.
    random_state : int or numpy.random.Generator, optional
        Seed of every random choice.
    """

    recency: float | None = None

    @property
    def _count_column(self) -> int:
        return 0 if self.recency is None else -1

    def _build_index(self, history: Hypergraph) -> HistoryIndex:
        if self.recency is None:
            return super()._build_index(history)
        check_range("recency", self.recency, 1e-3)
        return HistoryIndex(history, timed=has_timeline(history), scales=(*DECAY_SCALES[:-1], self.recency))

    def _get_pair_counts(self, keys: IntArray) -> FloatArray:
        return np.asarray(self.past.pair_counts[self.past.find_pairs(keys), self._count_column])


class Repeats(Baseline):
    """How often the edge itself has occurred."""

    def _score(self, edges: Hypergraph) -> FloatArray:
        return np.asarray(self.past.edge_counts[self.past.find_edges(edges), self._count_column])


class HarmonicMean(Baseline):
    """The harmonic mean of W over the edge's pairs: 0 if some pair has never co-occurred."""

    def _score(self, edges: Hypergraph) -> FloatArray:
        indptr, keys = enumerate_pairs(edges)
        counts = self._get_pair_counts(keys)
        means = safe_divide(1.0, average_rows(1 / np.maximum(counts, 1e-200), indptr))
        return np.where(reduce_rows(counts, indptr, np.minimum) > 0, means, 0.0)


class GeometricMean(Baseline):
    """The geometric mean of W over the edge's pairs: 0 if some pair has never co-occurred."""

    def _score(self, edges: Hypergraph) -> FloatArray:
        indptr, keys = enumerate_pairs(edges)
        return _compute_geometric_means(self._get_pair_counts(keys), indptr)


class PreferentialAttachment(Baseline):
    """The geometric mean of the members' degrees, which unlike their product is comparable across sizes."""

    def _score(self, edges: Hypergraph) -> FloatArray:
        degrees = self.past.node_counts[self.past.clip_nodes(edges.members), self._count_column]
        return _compute_geometric_means(degrees, edges.indptr)


class ResourceAllocation(Baseline):
    """HPRA: the mean over pairs of A + A D⁻¹ A, where an edge gives each of its pairs 1 / (size − 1) in A."""

    def _score(self, edges: Hypergraph) -> FloatArray:
        return compute_resource_allocation(self.past, edges, self._count_column)


class _PairMean(Baseline):
    """The mean of a link-prediction score over the edge's pairs."""

    def _score(self, edges: Hypergraph) -> FloatArray:
        indptr, keys = enumerate_pairs(edges)
        unique_keys, inverse = np.unique(keys, return_inverse=True)
        return average_rows(self._score_pairs(unique_keys)[inverse], indptr)

    @abstractmethod
    def _score_pairs(self, keys: IntArray) -> FloatArray: ...


class ArithmeticMean(_PairMean):
    """The mean of W over the edge's pairs."""

    def _score_pairs(self, keys: IntArray) -> FloatArray:
        return self._get_pair_counts(keys)


class CommonNeighbours(_PairMean):
    """The mean over pairs of |Γ(u) ∩ Γ(v)|."""

    def _score_pairs(self, keys: IntArray) -> FloatArray:
        return _sum_two_step_paths(self.past, keys, np.ones(len(self.past.adjacency.neighbors)))


class Jaccard(CommonNeighbours):
    """The mean over pairs of |Γ(u) ∩ Γ(v)| / |Γ(u) ∪ Γ(v)|."""

    def _score_pairs(self, keys: IntArray) -> FloatArray:
        index = self.past
        u, v = map(index.clip_nodes, unpack_pair(keys))
        intersections = super()._score_pairs(keys)
        return safe_divide(intersections, index.neighbor_counts[u] + index.neighbor_counts[v] - intersections)


class AdamicAdar(_PairMean):
    """The mean over pairs of Σ 1 / ln |Γ(x)| over their common neighbours x."""

    def _score_pairs(self, keys: IntArray) -> FloatArray:
        log_degrees = np.log(np.maximum(self.past.neighbor_counts, 2))
        return _sum_two_step_paths(self.past, keys, log_degrees[self.past.adjacency.neighbors] ** -0.5)


class _WalkKernel(_PairMean):
    """The mean over pairs of a dense, symmetrised function of W."""

    def _fit(self, rng: np.random.Generator) -> None:
        index = self.past
        check_limit(
            f"nodes for {type(self).__name__}", index.n_nodes, MAX_WALK_NODES, "Use the default method."
        )
        self._kernel = self._compute_kernel(
            index.build_pair_matrix(index.pair_counts[:, self._count_column]).toarray()
        )

    def _score_pairs(self, keys: IntArray) -> FloatArray:
        u, v = map(self.past.clip_nodes, unpack_pair(keys))
        return np.where(u == v, 0.0, (self._kernel[u, v] + self._kernel[v, u]) / 2)

    @abstractmethod
    def _compute_kernel(self, W: FloatArray) -> FloatArray: ...


class Katz(_WalkKernel):
    """The mean over pairs of (I − αW)⁻¹, with α a quarter of its largest possible value. Costs O(nodes³)."""

    def _compute_kernel(self, W: FloatArray) -> FloatArray:
        spectral_radius = eigsh(W, 1, which="LA", v0=np.ones(len(W)))[0][0] if W.any() else 1.0
        return np.linalg.inv(np.eye(len(W)) - W / (4 * spectral_radius))


class PageRank(_WalkKernel):
    """The mean over pairs, both ways, of personalised PageRank on W with restart 0.15. Costs O(nodes³)."""

    def _compute_kernel(self, W: FloatArray) -> FloatArray:
        transition = safe_divide(W, W.sum(axis=1, keepdims=True))
        return np.asarray(0.15 * np.linalg.inv(np.eye(len(W)) - 0.85 * transition))


class BlockRate(Baseline):
    """The log of the edge's Poisson rate in a degree-corrected blockmodel with the all-or-nothing affinity."""

    def _fit(self, rng: np.random.Generator) -> None:
        edges = self.past.unique_edges
        self._labels = np.append(BlockModel(test_structure=False, random_state=rng).fit(edges).labels_, -1)
        smoothed_total = edges.n_incidences + 0.5 * (edges.n_nodes + 1)
        self._node_probabilities = (append_zero_row(edges.degrees) + 0.5) / smoothed_total
        self._cluster_volumes = np.bincount(self._labels[:-1], self._node_probabilities[:-1])
        self._type_counts = append_zero_row(np.bincount(2 * edges.sizes + self._is_internal(edges)))

    def _is_internal(self, edges: Hypergraph) -> BoolArray:
        labels = self._labels[self.past.clip_nodes(edges.members)].astype(np.float64)
        min_labels = reduce_rows(labels, edges.indptr, np.minimum)
        return np.asarray((min_labels == reduce_rows(labels, edges.indptr, np.maximum)) & (min_labels >= 0))

    def _score(self, edges: Hypergraph) -> FloatArray:
        sizes, size_indices = np.unique(np.maximum(edges.sizes, 2), return_inverse=True)
        log_internal = logsumexp(sizes[:, None] * np.log(self._cluster_volumes), axis=1)[size_indices]
        is_internal = self._is_internal(edges)
        type_counts = self._type_counts.take(2 * edges.sizes + is_internal, mode="clip") + 0.5
        log_members = reduce_rows(
            np.log(self._node_probabilities[self.past.clip_nodes(edges.members)]), edges.indptr
        )
        log_type = np.where(is_internal, log_internal, np.log(-np.expm1(log_internal)))
        return np.asarray(np.log(type_counts) + gammaln(edges.sizes + 1) + log_members - log_type)


def compute_resource_allocation(index: HistoryIndex, edges: Hypergraph, column: int = 0) -> FloatArray:
    """Return the score of `ResourceAllocation` on one `column` of the counts."""
    indptr, keys = enumerate_pairs(edges)
    unique_keys, inverse = np.unique(keys, return_inverse=True)
    _, neighbors, pair_indices = index.adjacency
    A = index.normalized_pair_counts[:, column]
    step_weights = safe_divide(A[pair_indices], np.sqrt(index.node_counts[neighbors, column]))
    scores = A[index.find_pairs(unique_keys)] + _sum_two_step_paths(index, unique_keys, step_weights)
    return average_rows(scores[inverse], indptr)


def _sum_two_step_paths(index: HistoryIndex, keys: IntArray, step_weights: FloatArray) -> FloatArray:
    return index.sum_common_neighbors(keys, step_weights.astype(np.float32)[:, None])[:, 0]


def _compute_geometric_means(values: FloatArray, indptr: IntArray) -> FloatArray:
    means = np.exp(average_rows(np.log(np.where(values > 0, values, 1.0)), indptr))
    return np.where(reduce_rows(values, indptr, np.minimum) > 0, means, 0.0)
