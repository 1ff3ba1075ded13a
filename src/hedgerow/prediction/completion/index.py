"""The index of a history, and the features of the nodes that could complete a query."""

from typing import NamedTuple

import numpy as np
from scipy import linalg, sparse

from hedgerow.core.algorithms.edge_hashing import find_first_occurrences
from hedgerow.core.array_types import FloatArray, IntArray
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.numerics.arrays import safe_divide
from hedgerow.core.operators import weights
from hedgerow.core.temporal import rank_timestamps
from hedgerow.core.transforms import bare, take_edges
from hedgerow.prediction.kernels import completion as kernel

SCORED_CANDIDATES = 48
"""The network ranks this many candidates of each query."""

SIMPLE_SCORERS = ("walk", "confidence", "nearest-2", "nearest-4", "damped-walk", "ease", "popularity")
"""The names of the first features, each of which increases with that scorer's score."""

_DENSE_NODES = 1_000
_EASE_PENALTY = 100.0
_DAMPING_EXPONENT = -0.3
_DECAY_SCALES = (0.1, 0.01)
"""The time constants of the decayed weights, as fractions of the history."""

_SIZE_CLASS_BOUNDS = np.array([3, 4, 5, 7, 11, 21])
_RELATIVE_FLOOR = 1e-3
_COUNT_COLUMNS = [kernel.CONTAINING, kernel.CONTAINING_PER_SLOT, kernel.EXACT, kernel.SUBSET, kernel.JACCARD]
_DECAYED_COUNT_COLUMNS = [
    kernel.RECENT_CONTAINING,
    kernel.RECENT_EXACT,
    kernel.LATEST_CONTAINING,
    kernel.LATEST_EXACT,
]


class Queries(NamedTuple):
    """Sets to complete, on the history's node indices."""

    given: Hypergraph
    """The members that the history has."""
    sizes: IntArray
    """The number of all given members, the unknown ones included."""
    hidden_nodes: IntArray
    """The right answer, or -1."""

    def take(self, indices: IntArray) -> Queries:
        """Select queries by index."""
        return Queries(take_edges(self.given, indices), self.sizes[indices], self.hidden_nodes[indices])


class CompletionIndex:
    """The distinct edges of a time-ordered history. Building it costs O(incidences) and one small dense inverse."""

    def __init__(self, history: Hypergraph, *, timed: bool) -> None:
        self.timed = timed
        first, distinct_indices = np.unique(find_first_occurrences(history), return_inverse=True)
        edge_weights = weights(history)
        edge_weights = edge_weights / np.median(edge_weights[edge_weights > 0])
        ages = 1 - rank_timestamps(history) / history.n_edges
        decays = [np.exp((ages.min() - ages) / scale) * timed for scale in _DECAY_SCALES]
        columns = [np.ones(history.n_edges), edge_weights, *(edge_weights * decay for decay in decays)]
        # Denormal numbers would slow the kernel's sums.
        sums = np.column_stack([np.bincount(distinct_indices, column) for column in columns]).round(12)
        edges = take_edges(bare(history), first)
        self.node_degrees = (edges.incidence @ sums[:, 1:]).astype(np.float32)
        degrees = self.node_degrees[:, 0].copy()
        popular_nodes = np.argsort(-degrees, kind="stable").astype(np.int32)
        dense_nodes = popular_nodes[: min(_DENSE_NODES, np.count_nonzero(degrees))]
        self.arrays = kernel.CompletionArrays(
            edges.indptr,
            edges.members,
            *edges.by_node,
            edge_weights=sums.astype(np.float32),
            degrees=degrees,
            damping=np.maximum(degrees, 1) ** np.float32(_DAMPING_EXPONENT),
            popular_nodes=popular_nodes,
            popularity_ranks=np.argsort(popular_nodes).astype(np.int32),
            dense_scores=_fit_dense_scores(edges.incidence[dense_nodes], sums[:, 1]),
        )
        size_classes = np.searchsorted(_SIZE_CLASS_BOUNDS, edges.sizes, side="right")
        class_weights = sparse.csr_array(
            (sums[:, 1], (np.arange(edges.n_edges), size_classes)),
            shape=(edges.n_edges, len(_SIZE_CLASS_BOUNDS) + 1),
        )
        class_degrees = (edges.incidence @ class_weights).toarray()
        class_shares = (class_degrees.sum(axis=0) + 1) / class_degrees.sum()
        self.size_affinities = np.log((class_degrees / class_shares + 5) / (degrees[:, None] + 5)).astype(
            np.float32
        )
        self.distinct_degrees = edges.degrees

    def estimate_costs(self, queries: Queries) -> FloatArray:
        """Return the number of incidences that each query visits."""
        arrays = self.arrays
        sizes = np.diff(arrays.indptr)
        node_costs = np.bincount(arrays.members, np.repeat(sizes, sizes), len(arrays.degrees))
        given = queries.given
        return np.bincount(given.owners, node_costs[given.members], given.n_edges)

    def find_candidates(self, queries: Queries, candidate_count: int) -> tuple[kernel.Candidates, FloatArray]:
        """Return the candidates of each query, and the features of the first `SCORED_CANDIDATES`."""
        given = queries.given
        candidates = kernel.find_candidates(
            self.arrays,
            given.indptr,
            given.members,
            queries.hidden_nodes.astype(np.int64),
            max(candidate_count, SCORED_CANDIDATES),
            SCORED_CANDIDATES,
        )
        return candidates, self._build_features(queries, candidates)

    def _build_features(self, queries: Queries, candidates: kernel.Candidates) -> FloatArray:
        nodes = candidates.nodes[:, :SCORED_CANDIDATES]
        votes = candidates.votes[..., : kernel.VOTE_COUNT if self.timed else kernel.RECENT_WALK]
        maxima = np.abs(votes).max(axis=1, keepdims=True)
        relative_votes = votes / np.maximum(maxima, np.float32(1e-30))
        size_classes = np.searchsorted(_SIZE_CLASS_BOUNDS, queries.sizes + 1, side="right")
        given = queries.given
        log_degrees = np.log1p(self.node_degrees[given.members, 0])
        query_features = np.column_stack(
            [
                np.log1p(queries.sizes),
                queries.sizes == 1,
                safe_divide(given.sizes, queries.sizes),
                safe_divide(np.bincount(given.owners, log_degrees, given.n_edges), given.sizes),
                candidates.blends[:, :SCORED_CANDIDATES].sum(axis=1),
                np.log1p(maxima[:, 0, [kernel.CONTAINING, kernel.EXACT, kernel.JACCARD]]),
            ]
        ).astype(np.float32)
        mean_confidences = (
            votes[..., [kernel.WALK, kernel.CONFIDENCE]] / np.maximum(given.sizes, 1)[:, None, None]
        )
        blocks = [
            np.arcsinh(relative_votes / np.float32(_RELATIVE_FLOOR)),
            relative_votes,
            np.log(mean_confidences + 1e-5),
            np.log(votes[..., _COUNT_COLUMNS] + np.float32(0.1)),
            votes[..., [kernel.EXACT]] > 0,
            votes[..., [kernel.EASE, kernel.SIMILARITY]],
            np.log(votes[..., [kernel.BLEND]] + np.float32(1e-5)),
            np.log(candidates.pair_features[..., :4] + np.float32(1e-4)),
            candidates.pair_features[..., 2:],
            np.log(self.node_degrees[nodes][..., : 3 if self.timed else 1] + np.float32(0.1)),
            np.log1p(self.distinct_degrees[nodes])[..., None],
            self.size_affinities[nodes, size_classes[:, None]][..., None],
            np.broadcast_to(query_features[:, None], (*nodes.shape, query_features.shape[1])),
        ]
        if self.timed:
            blocks.append(np.log(votes[..., _DECAYED_COUNT_COLUMNS] + np.float32(0.01)))
        return np.concatenate(blocks, axis=2, dtype=np.float32)


def _fit_dense_scores(incidence: sparse.csr_array, edge_weights: FloatArray) -> FloatArray:
    """Return EASE's coefficients (Steck, 2019), and the cosine similarity of the nodes' neighborhoods."""
    gram = ((incidence * edge_weights) @ incidence.T).toarray()
    precision = linalg.inv(gram + _EASE_PENALTY * np.eye(len(gram)), assume_a="pos")
    coefficients = precision / -precision.diagonal()
    degrees = gram.diagonal()
    profiles = np.sqrt(gram / np.sqrt(degrees)).astype(np.float32)
    np.fill_diagonal(profiles, 0)
    profiles -= profiles.mean(axis=0)
    profiles /= np.maximum(np.linalg.norm(profiles, axis=1, keepdims=True), np.float32(1e-12))
    return np.stack(
        [coefficients, profiles @ profiles.T], axis=1, dtype=np.float32, casting="same_kind"
    ).copy()
