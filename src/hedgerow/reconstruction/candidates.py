"""The candidate cliques of supervised reconstruction, and their features. No feature depends on a node's id."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from hedgerow.core.algorithms.edge_hashing import hash_edges
from hedgerow.core.array_types import Array, FloatArray, SparseArray
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.numerics.arrays import summarize_rows
from hedgerow.reconstruction.cliques import list_maximal_cliques
from hedgerow.reconstruction.kernels.adjacency import allocate_common_neighbor_buffer
from hedgerow.reconstruction.kernels.features import list_extensions, summarize_common_neighbors
from hedgerow.reconstruction.pairs import Pairs
from hedgerow.reconstruction.peeling import peel_cliques

_WEIGHT_THRESHOLDS = (1, 2, 3, 4, 6, 8)
"""The maximal cliques among the pairs of at least each of these weights are candidates, unless they are too many."""

# Each limit grows linearly with the number of pairs, from these values.
_BASE_CLIQUES_PER_SIZE = 40_000
_BASE_LISTED_MEMBERS = 400_000
_BASE_SUM_OF_SQUARED_SIZES = 6_000_000

_EXTENSION_BATCH_ROWS = 1_000_000


@dataclass(frozen=True)
class Candidates:
    """The `cliques` of the graph `pairs` among which the classifier chooses. They include those `peeled`."""

    pairs: Pairs
    peeled: Hypergraph
    cliques: Hypergraph

    @cached_property
    def pair_incidence(self) -> SparseArray:
        """The binary CSR array of shape (n_candidates, n_pairs)."""
        indptr, pair_indices = self.pairs.within(self.cliques)
        return sparse.csr_array(
            (np.ones(len(pair_indices)), pair_indices, indptr), (self.cliques.n_edges, self.pairs.n_pairs)
        )

    def is_edge_of(self, H: Hypergraph) -> Array:
        """Return which candidates are edges of `H`, which has the same nodes."""
        return np.isin(hash_edges(self.cliques), hash_edges(H))

    def _summarize_pairs(self, values: Array) -> list[Array]:
        """Return the minimum, mean and maximum of `values` over the pairs of each candidate."""
        return summarize_rows(values[self.pair_incidence.indices], self.pair_incidence.indptr)

    def compute_features(self) -> FloatArray:
        """Return a row for each candidate: statistics of its common neighbors, its pairs and its nodes."""
        pairs = self.pairs
        H = self.cliques
        weights = pairs.weights
        triangles = pairs.triangles
        degrees = pairs.degrees
        u, v = pairs.ends.T
        strengths = np.bincount(pairs.ends.ravel(), np.repeat(weights, 2), pairs.n_nodes)
        neighbor_stats = np.zeros((H.n_edges, 3))
        buffer = allocate_common_neighbor_buffer(pairs.network)
        summarize_common_neighbors(pairs.network, weights, H.indptr, H.members, buffer, neighbor_stats)
        _, unit_weight_fractions, _ = self._summarize_pairs(weights == 1)
        columns = [H.sizes, *neighbor_stats.T, self.is_edge_of(self.peeled), unit_weight_fractions]
        columns.append(self.pair_incidence @ weights / np.add.reduceat(strengths[H.members], H.indptr[:-1]))
        for pair_values in (
            weights,
            triangles,
            weights / (triangles + 1),
            weights / (pairs.triangle_sums(weights) + 1),
            triangles / np.minimum(degrees[u], degrees[v]),
            weights / np.sqrt(strengths[u] * strengths[v]),
        ):
            columns += self._summarize_pairs(pair_values)
        shared_triangles = neighbor_stats[:, 0] + H.sizes - 1
        columns += [shared_triangles * statistic for statistic in self._summarize_pairs(1 / (triangles + 1))]
        for node_values in (degrees, strengths / np.maximum(degrees, 1)):
            columns += summarize_rows(node_values[H.members], H.indptr)
        return np.array(columns, dtype=np.float32).T


def collect_candidates(pairs: Pairs, rng: np.random.Generator) -> Candidates:
    """Collect the pairs, the peeled cliques, the heaviest small cliques and the maximal cliques: O(pairs) in all."""
    peeled = peel_cliques(pairs)
    sources = [pairs.as_groups(), peeled, *_sample_small_cliques(pairs, rng)]
    max_members = max(_BASE_LISTED_MEMBERS, 4 * pairs.n_pairs)
    max_sum_of_squares = _BASE_SUM_OF_SQUARED_SIZES + 40 * pairs.n_pairs
    for threshold in _WEIGHT_THRESHOLDS:
        if cliques := list_maximal_cliques(pairs.where(pairs.weights >= threshold).network, max_members):
            sizes, members = cliques
            if np.square(sizes, dtype=float).sum() < max_sum_of_squares:
                sources.append(pairs.groups(sizes, members))
    return Candidates(pairs, peeled, pairs.union(*sources))


def _sample_small_cliques(pairs: Pairs, rng: np.random.Generator) -> list[Hypergraph]:
    """Return cliques of 3, 4 and 5 nodes, by beam search on the minimum weight. Ties are broken at random."""
    beam_width = max(_BASE_CLIQUES_PER_SIZE, pairs.n_pairs)
    buffer = allocate_common_neighbor_buffer(pairs.network)
    batch = np.empty((_EXTENSION_BATCH_ROWS + len(buffer), 3), np.int64)
    cliques = pairs.ends
    min_weights = pairs.weights
    results = []
    for size in (3, 4, 5):
        beam = batch[:0]
        priorities = np.empty(0)
        start = 0
        while start < len(cliques):
            start, row_count = list_extensions(pairs.network, pairs.weights, cliques, start, buffer, batch)
            rows = batch[:row_count]
            rows[:, 2] = np.minimum(rows[:, 2], min_weights[rows[:, 0]])
            beam = np.concatenate([beam, rows])
            priorities = np.concatenate([priorities, rows[:, 2] + rng.random(row_count)])
            if len(priorities) > beam_width:
                top_indices = np.sort(np.argpartition(-priorities, beam_width)[:beam_width])
                beam = beam[top_indices]
                priorities = priorities[top_indices]
        parent_indices, added_nodes, min_weights = beam.T
        cliques = np.column_stack([cliques[parent_indices], added_nodes]).astype(np.int32)
        results.append(pairs.groups(np.full(len(cliques), size), cliques.ravel()))
    return results
