"""The Leiden algorithm (local moves, refinement and aggregation) for any `Objective`.

Traag, Waltman and van Eck (2019), *From Louvain to Leiden*.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from hedgerow.communities.coarsening import CoarsenedHypergraph
from hedgerow.communities.kernels.local_moves import FIXED, FREE, PROBE, REFINE, Level, move_nodes
from hedgerow.communities.labels import compact_labels, count_clusters
from hedgerow.communities.objectives import AdditiveObjective, Objective
from hedgerow.core.array_types import Array, BoolArray, FloatArray, IntArray, SparseArray
from hedgerow.core.jit.random import create_random_state

_MIN_SWEEPS = 6
_MAX_SWEEPS = 30
_SWEEP_BUDGET_INCIDENCES = 10**8
"""Limits the sweeps of one level. On large inputs, late sweeps gain less than the same time at the next level."""
_MAX_EXHAUSTIVE_CLUSTERS = 32
"""Up to this many clusters, each is a candidate for every node, as disassortative affinities require."""
_MIN_SCAN_BUDGET = 1e8
_SCAN_BUDGET_PER_INCIDENCE = 100
"""A sweep costs Σ span². The widest edges are deferred to coarser levels to keep that within this budget."""
_MAX_EXPANDED_SPAN = 8
"""The widest edge that is expanded into pairs on a sparse level."""
_MAX_EXPANDED_SPAN_IF_DENSE = 100
_MAX_DENSE_CELLS_PER_INCIDENCE = 16
"""A level is dense if its full adjacency matrix has at most this many cells for each incidence."""
_MAX_REFINED_FRACTION = 0.9
"""A refinement that leaves more parts than this fraction of the nodes is discarded, so that levels shrink."""

_NO_CLUSTERS = np.zeros(0, dtype=np.int32)


@dataclass(frozen=True, eq=False)
class LeidenOptimizer:
    """An objective on one level of aggregation: a weighted graph, and the edges that do not reduce to pairs.

    With ``use_prior`` the objective includes Σ_l ln n_l!, the part of the labels' code length that a move changes.
    """

    objective: Objective
    hypergraph: CoarsenedHypergraph
    pairs: SparseArray
    use_prior: bool = False

    def aggregate_clusters(self, labels: IntArray) -> LeidenOptimizer:
        """Return the next level, in which each cluster is a node."""
        n_nodes = len(labels)
        columns = labels.astype(np.int32)
        membership = sparse.csr_array((np.ones(n_nodes), columns, np.arange(n_nodes + 1, dtype=np.int32)))
        node_to_cluster = sparse.csr_array(
            (self.pairs.data, columns[self.pairs.indices], self.pairs.indptr),
            (n_nodes, count_clusters(labels)),
        )
        pairs = membership.T.tocsr() @ node_to_cluster
        return _build_level(self.objective, self.hypergraph.merge_clusters(labels), pairs, self.use_prior)

    def move_nodes(
        self,
        labels: IntArray,
        rng: np.random.Generator,
        *,
        keep_clusters: bool = False,
        max_sweeps: int | None = None,
        temperature: float = 0.0,
    ) -> tuple[IntArray, FloatArray]:
        """Move single nodes until convergence. Return the labels, and the total gain of each node's moves.

        With `keep_clusters`, no cluster opens or closes. With a positive `temperature`, run `max_sweeps` sweeps of
        Gibbs sampling instead.
        """
        if max_sweeps is None:
            sweep_cost = len(self._level.pair_nodes) + len(self._level.node_edges) + 1
            max_sweeps = min(max(_SWEEP_BUDGET_INCIDENCES // sweep_cost, _MIN_SWEEPS), _MAX_SWEEPS)
        n_clusters = count_clusters(labels)
        candidates = np.arange(n_clusters) if n_clusters <= _MAX_EXHAUSTIVE_CLUSTERS else _NO_CLUSTERS
        mode = FIXED if keep_clusters else FREE
        return self._run_kernel(
            labels, mode, rng, candidates=candidates, max_sweeps=max_sweeps, temperature=temperature
        )

    def find_best_moves(
        self, labels: IntArray, candidates: IntArray, rng: np.random.Generator
    ) -> tuple[IntArray, FloatArray]:
        """Return each node's best other cluster, among its neighbors' and `candidates`, and the gain."""
        targets = np.zeros(len(labels), dtype=np.int32)
        _, gains = self._run_kernel(labels, PROBE, rng, partition=targets, candidates=candidates)
        return targets, gains

    def run_leiden(
        self, labels: IntArray | None, rng: np.random.Generator, n_iterations: int = 1
    ) -> IntArray:
        """Return the labels after `n_iterations` of Leiden from `labels`, or from singletons."""
        labels = np.arange(self.hypergraph.n_nodes) if labels is None else labels
        for _ in range(n_iterations):
            optimizer = self
            coarse_nodes: IntArray = np.arange(len(labels))
            while True:
                labels = compact_labels(optimizer.move_nodes(labels, rng)[0])
                refined = optimizer._refine_clusters(labels, rng)
                if count_clusters(refined) == len(refined):
                    break
                coarse_labels = np.zeros(count_clusters(refined), dtype=np.int32)
                coarse_labels[refined] = labels
                optimizer = optimizer.aggregate_clusters(refined)
                coarse_nodes = refined[coarse_nodes]
                labels = compact_labels(coarse_labels)
            labels = labels[coarse_nodes]
        return labels

    def merge_to_count(self, labels: IntArray, n_clusters: int, rng: np.random.Generator) -> IntArray:
        """Greedily merge the clusters whose merging loses least, until `n_clusters` remain."""
        optimizer = self
        merged_labels = labels
        while (excess := count_clusters(labels) - n_clusters) > 0:
            optimizer = optimizer.aggregate_clusters(merged_labels)
            merged_labels = np.arange(excess + n_clusters)
            candidates = np.argsort(-optimizer.hypergraph.volumes, kind="stable")[:_MAX_EXHAUSTIVE_CLUSTERS]
            targets, gains = optimizer.find_best_moves(merged_labels, candidates, rng)
            is_target = np.zeros(len(merged_labels), dtype=bool)
            # The gains go stale with each merge, so one batch removes at most a quarter of the excess.
            for cluster in np.argsort(-gains, kind="stable")[: max(1, excess // 4)].tolist():
                target = targets[cluster]
                if not is_target[cluster] and merged_labels[target] == target:
                    merged_labels[cluster] = target
                    is_target[target] = True
            merged_labels = compact_labels(merged_labels)
            labels = merged_labels[labels]
        return labels

    def _refine_clusters(self, labels: IntArray, rng: np.random.Generator) -> IntArray:
        """Split each cluster into well-connected parts."""
        refined, _ = self._run_kernel(np.arange(len(labels)), REFINE, rng, partition=labels)
        linked_parts = refined[self._is_linked]
        if np.count_nonzero(np.bincount(linked_parts)) > _MAX_REFINED_FRACTION * len(linked_parts):
            refined = labels.copy()
        if not self._is_within_budget.all():
            # Nodes that are only in a deferred edge are equivalent. Merging them brings it within the budget.
            deferred = self.hypergraph.take_edges(~self._is_within_budget)
            is_unlinked = ~self._is_linked[deferred.nodes]
            edge_indices = np.repeat(np.arange(len(deferred.sizes)), deferred.spans)
            refined[deferred.nodes[is_unlinked]] = len(refined) + edge_indices[is_unlinked]
        return compact_labels(refined)

    def _run_kernel(
        self,
        labels: IntArray,
        mode: int,
        rng: np.random.Generator,
        *,
        partition: IntArray = _NO_CLUSTERS,
        candidates: IntArray = _NO_CLUSTERS,
        max_sweeps: int = 1,
        temperature: float = 0.0,
    ) -> tuple[IntArray, FloatArray]:
        labels = labels.astype(np.int32)
        candidates = candidates.astype(np.int32)
        gains = np.zeros(len(labels))
        tables = self.objective.tables
        if self.use_prior:
            tables = tables._replace(log_prior=self._log_factorials)
        order = rng.permutation(np.flatnonzero(self._is_linked | (mode == PROBE)))
        state = create_random_state(rng)
        move_nodes(
            self._level,
            tables,
            labels,
            order,
            mode,
            partition,
            candidates,
            max_sweeps,
            temperature,
            state,
            gains,
        )
        return labels, gains

    @cached_property
    def _is_within_budget(self) -> BoolArray:
        spans = self.hypergraph.spans
        cumulative_cost = np.cumsum(np.bincount(spans) * np.arange(spans.max(initial=-1) + 1.0) ** 2)
        budget = _MIN_SCAN_BUDGET + _SCAN_BUDGET_PER_INCIDENCE * self.hypergraph.n_incidences
        is_within_budget: BoolArray = cumulative_cost[spans] <= budget
        return is_within_budget

    @cached_property
    def _level(self) -> Level:
        hypergraph = self.hypergraph.take_edges(self._is_within_budget)
        by_node = hypergraph.build_matrix(hypergraph.multiplicities).tocsc()
        sizes = hypergraph.sizes
        return Level(
            hypergraph.volumes,
            hypergraph.node_counts,
            *_get_kernel_arrays(self.pairs),
            *_get_kernel_arrays(by_node),
            hypergraph.indptr[by_node.indices] + by_node.indices,
            hypergraph.indptr,
            hypergraph.nodes,
            hypergraph.multiplicities,
            self.objective.offsets[sizes] if isinstance(self.objective, AdditiveObjective) else sizes,
            hypergraph.weights,
        )

    @cached_property
    def _is_linked(self) -> BoolArray:
        return (np.diff(self._level.pair_indptr) > 0) | (np.diff(self._level.node_indptr) > 0)

    @cached_property
    def _log_factorials(self) -> FloatArray:
        return np.cumsum(np.log(np.maximum(np.arange(self.hypergraph.node_counts.sum() + 1.0), 1)))


def build_optimizer(
    hypergraph: CoarsenedHypergraph, objective: Objective, *, use_prior: bool = False
) -> LeidenOptimizer:
    """Return the optimizer of the finest level."""
    pairs = sparse.csr_array((hypergraph.n_nodes, hypergraph.n_nodes))
    return _build_level(
        objective, hypergraph.take_edges(objective.has_reward(hypergraph.sizes)), pairs, use_prior
    )


def _build_level(
    objective: Objective, hypergraph: CoarsenedHypergraph, pairs: SparseArray, use_prior: bool
) -> LeidenOptimizer:
    """Drop the edges within one node, and expand narrow edges into `pairs`, where parallel pairs are summed."""
    max_span = 1
    if isinstance(objective, AdditiveObjective):
        max_span = 2
        if objective.is_pairwise:
            is_dense = hypergraph.n_nodes**2 <= _MAX_DENSE_CELLS_PER_INCIDENCE * hypergraph.n_incidences
            max_span = _MAX_EXPANDED_SPAN_IF_DENSE if is_dense else _MAX_EXPANDED_SPAN
        narrow = hypergraph.take_edges((hypergraph.spans > 1) & (hypergraph.spans <= max_span))
        if len(narrow.sizes):
            pairs = pairs + _expand_to_pairs(narrow, objective)
    is_diagonal = pairs.indices == np.repeat(np.arange(hypergraph.n_nodes), np.diff(pairs.indptr))
    pairs.data[is_diagonal] = 0
    pairs.eliminate_zeros()
    return LeidenOptimizer(objective, hypergraph.take_edges(hypergraph.spans > max_span), pairs, use_prior)


def _expand_to_pairs(hypergraph: CoarsenedHypergraph, objective: AdditiveObjective) -> SparseArray:
    """Return the gain of putting each two nodes in one cluster. Unless `objective` is pairwise, all spans are 2."""
    multiplicities = hypergraph.multiplicities
    if objective.is_pairwise:
        weights = np.repeat(hypergraph.weights / (hypergraph.sizes - 1), hypergraph.spans) * multiplicities
        return hypergraph.build_matrix(weights).T.tocsr() @ hypergraph.build_matrix(
            multiplicities.astype(np.float64)
        )
    offsets = objective.offsets[hypergraph.sizes]
    F = objective.rewards
    gains = (
        F[offsets + hypergraph.sizes] - F[offsets + multiplicities[::2]] - F[offsets + multiplicities[1::2]]
    )
    endpoints = hypergraph.nodes, hypergraph.nodes.reshape(-1, 2)[:, ::-1].ravel()
    shape = hypergraph.n_nodes, hypergraph.n_nodes
    return sparse.csr_array((np.repeat(hypergraph.weights * gains, 2), endpoints), shape=shape)


def _get_kernel_arrays(matrix: SparseArray) -> tuple[Array, Array, Array]:
    """Return ``(indptr, indices, data)`` in fixed dtypes, so that the kernel is compiled once."""
    return matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32, copy=False), matrix.data
