"""The candidates that could complete a query, and the evidence for each."""

from typing import NamedTuple

import numpy as np

from hedgerow.core.array_types import Array, FloatArray, IntArray
from hedgerow.core.jit.decorators import njit_cached, njit_no_allocation

# The columns of a node's votes. With q the query, each edge that overlaps q votes for its members.
(
    WALK,
    CONFIDENCE,
    NEAREST_2,
    NEAREST_4,
    DAMPED_WALK,
    EASE,
    POPULARITY,
    SIMILARITY,
    CONTAINING,
    CONTAINING_PER_SLOT,
    EXACT,
    SUBSET,
    JACCARD,
    OVERLAP_PAIRS,
    COUNT,
    BLEND,
    RECENT_WALK,
    RECENT_NEAREST,
    RECENT_CONTAINING,
    RECENT_EXACT,
    LATEST_WALK,
    LATEST_NEAREST,
    LATEST_CONTAINING,
    LATEST_EXACT,
) = range(24)
VOTE_COUNT = 24

SIMPLE_SCORER_COUNT = POPULARITY + 1
"""The first columns are the simple scorers."""

PAIR_FEATURE_COUNT = 5
"""Over the query's members u: the minimum, the geometric mean and the maximum of P(candidate | u), the maximum of
P(u | candidate), and the fraction that the candidate has met."""

MAX_RANK = 100
"""A reciprocal rank beyond this counts as 0."""

_BLEND_WEIGHTS = (1.0, 0.0, 1.0, 1.0, 1.0, 1.0, 0.05, 0.1)
"""Candidates are the best by this sum of the first columns, each over its maximum."""

_SMOOTHING = 0.1
_MIN_DEGREE = 1e-12


class CompletionArrays(NamedTuple):
    """The distinct edges of a history, and the dense models of its most frequent nodes."""

    indptr: IntArray
    members: IntArray
    node_indptr: IntArray
    node_edges: IntArray
    edge_weights: FloatArray
    """Shape (edges, 4): the number of occurrences, their weight, and that weight with slow and with fast decay."""
    degrees: FloatArray
    damping: FloatArray
    popular_nodes: IntArray
    """All nodes, by decreasing degree."""
    popularity_ranks: IntArray
    dense_scores: FloatArray
    """Shape (k, 2, k): EASE's coefficients and the similarity of neighborhoods, by popularity rank."""


class Candidates(NamedTuple):
    """The best candidates of each query, by decreasing `BLEND`. A node of -1 is padding."""

    nodes: IntArray
    counts: IntArray
    blends: FloatArray
    votes: FloatArray
    """Shape (queries, scored candidates, `VOTE_COUNT`)."""
    pair_features: FloatArray
    reciprocal_ranks: FloatArray
    """Shape (queries, `SIMPLE_SCORER_COUNT`): of the hidden node among all nodes, by each simple scorer."""


@njit_no_allocation
def _accumulate_overlaps(
    index: CompletionArrays, query: IntArray, overlaps: FloatArray, touched_edges: IntArray
) -> int:
    """Sum the count, the inverse degrees and the idf of each edge's overlap. Return the number of such edges."""
    edge_count = 0
    for node in query:
        start, stop = index.node_indptr[node], index.node_indptr[node + 1]
        idf = np.log(1 + len(index.edge_weights) / max(stop - start, 1))
        for edge in index.node_edges[start:stop]:
            touched_edges[edge_count] = edge
            edge_count += overlaps[edge, 0] == 0
            overlaps[edge, 0] += 1
            overlaps[edge, 1] += 1 / max(index.degrees[node], _MIN_DEGREE)
            overlaps[edge, 2] += idf
    return edge_count


@njit_no_allocation
def _compute_edge_votes(
    weights: FloatArray, overlaps: FloatArray, size: int, query_size: int, votes: FloatArray
) -> None:
    overlap, inverse_degree, idf = overlaps[0], overlaps[1], overlaps[2]
    walk = inverse_degree / size
    nearest = idf * idf / size
    is_containing = overlap == query_size
    is_exact = is_containing and size == query_size + 1
    weight = weights[1]
    votes[WALK] = weight * walk
    votes[CONFIDENCE] = weight * inverse_degree
    votes[NEAREST_2] = weight * nearest
    votes[NEAREST_4] = weight * nearest * nearest
    votes[CONTAINING] = weight * is_containing
    votes[CONTAINING_PER_SLOT] = weight * is_containing / (size - overlap)
    votes[EXACT] = weight * is_exact
    votes[SUBSET] = weight * (size == overlap + 1) * overlap * overlap
    votes[JACCARD] = weight * ((overlap + 1) / (query_size + size - overlap)) ** 4
    votes[OVERLAP_PAIRS] = weight * overlap * (overlap - 1) / size
    votes[COUNT] = weights[0] * is_containing
    for column, decayed_weight in ((RECENT_WALK, weights[2]), (LATEST_WALK, weights[3])):
        votes[column] = decayed_weight * walk
        votes[column + 1] = decayed_weight * nearest * nearest
        votes[column + 2] = decayed_weight * is_containing
        votes[column + 3] = decayed_weight * is_exact


@njit_no_allocation
def _compute_pair_features(
    index: CompletionArrays,
    query: IntArray,
    candidates: IntArray,
    slots: IntArray,
    pair_counts: FloatArray,
    features: FloatArray,
) -> None:
    """Write the features of `PAIR_FEATURE_COUNT`. `slots` is 0 for every node, and is left so."""
    for slot, node in enumerate(candidates):
        slots[node] = slot + 1
        features[slot, 0] = 1
    for given in query:
        pair_counts[:] = 0
        for edge in index.node_edges[index.node_indptr[given] : index.node_indptr[given + 1]]:
            weight = index.edge_weights[edge, 1]
            for node in index.members[index.indptr[edge] : index.indptr[edge + 1]]:
                if slots[np.uint32(node)]:
                    pair_counts[slots[node]] += weight
        for slot, node in enumerate(candidates):
            count = pair_counts[slot + 1]
            confidence = (count + _SMOOTHING) / (index.degrees[given] + 1)
            features[slot, 0] = min(features[slot, 0], confidence)
            features[slot, 1] += np.log(confidence) / len(query)
            features[slot, 2] = max(features[slot, 2], confidence)
            features[slot, 3] = max(features[slot, 3], count / (index.degrees[node] + 1))
            features[slot, 4] += (count > 0) / len(query)
    for slot, node in enumerate(candidates):
        slots[node] = 0
        features[slot, 1] = np.exp(features[slot, 1])


@njit_no_allocation
def _compute_reciprocal_ranks(
    index: CompletionArrays,
    query: IntArray,
    hidden: int,
    votes: FloatArray,
    hidden_row: int,
    results: FloatArray,
) -> None:
    """Write the hidden node's reciprocal rank by each simple scorer. It is in the middle of its ties."""
    if hidden_row >= 0:
        results[:] = 0.5
        for row in range(len(votes)):
            for column in range(SIMPLE_SCORER_COUNT):
                difference = votes[row, column] - votes[hidden_row, column]
                results[column] += (difference > 0) + 0.5 * (difference == 0)
    results[POPULARITY] = index.popularity_ranks[hidden] + 1
    for node in query:
        results[POPULARITY] -= index.popularity_ranks[node] < index.popularity_ranks[hidden]
    for column in range(SIMPLE_SCORER_COUNT):
        results[column] = 1 / results[column] if 0 < results[column] <= MAX_RANK else 0


@njit_cached()
def _select_best(scores: Array, count: int) -> IntArray:
    """Return the indices of the `count` highest scores, in order. Ties go to the lower index."""
    threshold = -np.inf
    if count < len(scores):
        # The `count`-th best of a prefix is a lower bound, which leaves few scores to sort.
        threshold = np.sort(scores[: 8 * count])[-count]
    indices = np.flatnonzero(scores >= threshold)
    return indices[np.argsort(-scores[indices], kind="mergesort")[:count]]


@njit_cached(error_model="numpy")
def find_candidates(
    index: CompletionArrays,
    query_indptr: IntArray,
    query_members: IntArray,
    hidden_nodes: IntArray,
    candidate_count: int,
    scored_count: int,
) -> Candidates:
    """Return `candidate_count` candidates for each query, and the features of the first `scored_count`.

    A hidden node of -1 means that there is none to rank.
    """
    query_count = len(hidden_nodes)
    node_count = len(index.degrees)
    dense_count = len(index.dense_scores)
    result = Candidates(
        np.full((query_count, candidate_count), -1, np.int32),
        np.zeros((query_count, candidate_count), np.int64),
        np.zeros((query_count, candidate_count), np.float32),
        np.zeros((query_count, scored_count, VOTE_COUNT), np.float32),
        np.zeros((query_count, scored_count, PAIR_FEATURE_COUNT), np.float32),
        np.zeros((query_count, SIMPLE_SCORER_COUNT), np.float32),
    )
    overlaps = np.zeros((len(index.edge_weights), 3), np.float32)
    touched_edges = np.empty(len(overlaps) + 1, np.int32)
    # Each node with a vote gets the next row, so that the rows in use are contiguous. Row 0 takes the query's votes.
    votes = np.empty((node_count + 1, VOTE_COUNT), np.float32)
    row_nodes = np.empty(node_count + 1, np.int32)
    node_rows = np.full(node_count, -1, np.int32)
    slots = np.zeros(node_count, np.uint8)
    edge_votes = np.zeros(VOTE_COUNT, np.float32)
    pair_counts = np.empty(scored_count + 1, np.float32)
    dense_sums = np.empty(2 * dense_count, np.float32)
    scales = np.empty(len(_BLEND_WEIGHTS), np.float32)
    for query_index in range(query_count):
        query = query_members[query_indptr[query_index] : query_indptr[query_index + 1]]
        dense_sums[:] = 0
        votes[0] = 0
        for node in query:
            node_rows[node] = 0
            if index.popularity_ranks[node] < dense_count:
                dense_sums += index.dense_scores[index.popularity_ranks[node]].ravel()
        row_count = 1
        for rank, node in enumerate(index.popular_nodes[: max(dense_count, candidate_count + len(query))]):
            if node_rows[node] < 0:
                node_rows[node], row_nodes[row_count] = row_count, node
                votes[row_count] = 0
                if rank < dense_count:
                    votes[row_count, EASE] = dense_sums[rank]
                    votes[row_count, SIMILARITY] = dense_sums[dense_count + rank] / max(len(query), 1)
                row_count += 1
        for edge in touched_edges[: _accumulate_overlaps(index, query, overlaps, touched_edges)]:
            members = index.members[index.indptr[edge] : index.indptr[edge + 1]]
            if len(members) > overlaps[edge, 0]:
                _compute_edge_votes(
                    index.edge_weights[edge], overlaps[edge], len(members), len(query), edge_votes
                )
                for node in members:
                    if node_rows[node] < 0:
                        node_rows[node], row_nodes[row_count] = row_count, node
                        votes[row_count] = 0
                        row_count += 1
                    node_row = np.uint32(node_rows[node])
                    for column in range(VOTE_COUNT):
                        votes[node_row, column] += edge_votes[column]
            overlaps[edge] = 0
        scales[:] = 1e-30
        for row in range(1, row_count):
            votes[row, DAMPED_WALK] = votes[row, WALK] * index.damping[row_nodes[row]]
            votes[row, POPULARITY] = index.degrees[row_nodes[row]]
            for column in range(len(_BLEND_WEIGHTS)):
                scales[column] = max(scales[column], votes[row, column])
        for column, weight in enumerate(_BLEND_WEIGHTS):
            scales[column] = weight / scales[column]
        blends = np.zeros(row_count - 1, np.float32)
        for row in range(1, row_count):
            for column in range(len(_BLEND_WEIGHTS)):
                blends[row - 1] += max(votes[row, column], 0) * scales[column]
        best_rows = _select_best(blends, candidate_count) + 1
        total_blend = max(blends.sum(), 1e-30)
        for slot, row in enumerate(best_rows):
            votes[row, BLEND] = blends[row - 1] / total_blend
            result.nodes[query_index, slot] = row_nodes[row]
            result.counts[query_index, slot] = votes[row, COUNT]
            result.blends[query_index, slot] = votes[row, BLEND]
            if slot < scored_count:
                result.votes[query_index, slot] = votes[row]
        scored_nodes = result.nodes[query_index, : min(scored_count, len(best_rows))]
        _compute_pair_features(
            index, query, scored_nodes, slots, pair_counts, result.pair_features[query_index]
        )
        hidden = hidden_nodes[query_index]
        if hidden >= 0:
            _compute_reciprocal_ranks(
                index,
                query,
                hidden,
                votes[1:row_count],
                node_rows[hidden] - 1,
                result.reciprocal_ranks[query_index],
            )
        for node in query:
            node_rows[node] = -1
        for node in row_nodes[1:row_count]:
            node_rows[node] = -1
    return result
