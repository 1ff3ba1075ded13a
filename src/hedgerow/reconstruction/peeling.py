"""Reconstruction from a graph whose weights count the edges that contain each pair.

A pair is *unambiguous* if its common neighbors form a clique, so that it lies in exactly one maximal clique.
"""

import math

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from hedgerow.core.array_types import BoolArray, FloatArray, IntArray
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.messages import Argument, Message
from hedgerow.core.numerics.arrays import safe_divide
from hedgerow.core.runtime.progress import logger, track_stage
from hedgerow.core.transforms import take_edges
from hedgerow.reconstruction.kernels.adjacency import allocate_common_neighbor_buffer
from hedgerow.reconstruction.kernels.peeling import extract_cliques, mark_unambiguous_pairs
from hedgerow.reconstruction.pairs import Pairs

_MIN_UNAMBIGUOUS_FRACTION = 0.4
_MAX_EDGES_PER_PAIR = 0.1
"""A component is dense if it is below the first bound and, once peeled, above the second."""

_MIN_COMPONENT_EDGES = 50
"""Components with fewer peeled edges are too small to classify alone, and are pooled."""

_FORCED_FRACTION_RANGE = (0.01, 0.25)
_PAIRS_PER_FORCED_FRACTION = 1e6
"""The fraction of pairs that one round may force grows with the graph, to bound the number of rounds."""

_MAX_PAIRS_FORCED_LAST = 5000
"""With at most this many pairs left, a round forces cliques only if no pair is unambiguous."""

_MIN_RELIABLE_SIZE = 6
_MIN_RELIABLE_ISOLATION = 0.75
"""Least mean fraction, over a reliable clique's pairs, of their common neighbors that are its members."""


def reconstruct_from_counts(pairs: Pairs, rng: np.random.Generator) -> Hypergraph:
    """Return the edges that the counts imply. The method is deterministic, and lists no maximal clique.

    In a sparse component, they are the result of `peel_cliques`. In a dense one, most cliques are unions of smaller
    edges: each pair is then an edge, as are the triples that peel off the counts minus one. A reliable clique is an
    edge in either.
    """
    peeled = peel_cliques(pairs)
    is_dense = find_dense_pairs(pairs, peeled)
    indptr, pair_indices = pairs.within(peeled)
    first_pairs = pair_indices[indptr[:-1]]
    is_kept = _is_reliable_clique(pairs, peeled) | ~is_dense[first_pairs]
    if not (pairs.weights > pairs.triangle_sums(pairs.weights)).any():
        # No count proves that any edge has size two, so a residual pair inside a larger edge is treated as noise.
        is_covered = pairs.coverage(take_edges(peeled, is_kept & (peeled.sizes > 2))) > 0
        is_kept &= (peeled.sizes > 2) | ~is_covered[first_pairs]
    kept = take_edges(peeled, is_kept)
    if not is_dense.any():
        return kept
    logger.warning(
        Message(
            t"{is_dense.mean():.0%} of the pairs lie where the graph is too dense to say much about its groups, "
            t"so most of them are returned as pairs. "
            t"Known groups from a similar source ({Argument('examples')}) do better."
        )
    )
    multiplicities = np.where(is_kept, np.minimum.reduceat(pairs.weights[pair_indices], indptr[:-1]), 0)
    explained = np.bincount(pair_indices, np.repeat(multiplicities, np.diff(indptr)), pairs.n_pairs).astype(
        np.int64
    )
    residuals = np.where(is_dense, pairs.weights - explained, 0)
    triples = peel_cliques(pairs.where(residuals > 1, residuals - 1))
    return pairs.union(kept, take_edges(triples, triples.sizes == 3), pairs.as_groups(residuals > 0))


def peel_cliques(pairs: Pairs) -> Hypergraph:
    """Subtract cliques from the graph, each with its minimum weight, until no weight remains.

    The cliques of unambiguous pairs are extracted first, lightest pairs first. When too few remain, cliques are
    forced: grown greedily from the lightest pairs. Each round costs about O(triangles).
    """
    size_chunks = [np.empty(0, np.int64)]
    member_chunks = [np.empty(0, np.int32)]
    residual = pairs
    # A pair can become unambiguous only when one of its endpoints loses a neighbor.
    has_lost_neighbor = np.ones(pairs.n_nodes, dtype=bool)
    with track_stage("Peeling"):
        while pair_count := residual.n_pairs:
            weights = residual.weights.copy()
            graph = residual.network
            order = np.lexsort((-residual.triangles, weights))
            buffer = allocate_common_neighbor_buffer(graph)
            affected_pairs = order[has_lost_neighbor[residual.ends[order]].any(axis=1)]
            batches = [extract_cliques(graph, weights, affected_pairs, buffer, False)]
            forced_count = (
                np.clip(pair_count / _PAIRS_PER_FORCED_FRACTION, *_FORCED_FRACTION_RANGE) * pair_count
            )
            stall_threshold = forced_count / 2 if pair_count > _MAX_PAIRS_FORCED_LAST else 0
            if np.count_nonzero(weights != residual.weights) <= stall_threshold:
                batches.append(
                    extract_cliques(graph, weights, order[: math.ceil(forced_count)], buffer, True)
                )
            size_chunks += [sizes[sizes > 0] for sizes, _ in batches]
            member_chunks += [members for _, members in batches]
            has_lost_neighbor = np.bincount(residual.ends[weights == 0].ravel(), minlength=pairs.n_nodes) > 0
            residual = residual.where(weights > 0, weights)
    return pairs.union(pairs.groups(np.concatenate(size_chunks), np.concatenate(member_chunks)))


def _compute_unambiguous_fractions(pairs: Pairs, is_selected: BoolArray) -> tuple[FloatArray, BoolArray]:
    """Return the fraction of each node's selected pairs that are unambiguous, and whether it has any selected."""
    is_unambiguous = pairs.triangles == 0
    buffer = allocate_common_neighbor_buffer(pairs.network)
    clique = np.empty(len(buffer) + 2, np.int32)
    mark_unambiguous_pairs(pairs.network, pairs.weights, pairs.triangles, buffer, clique, is_unambiguous)
    unambiguous_counts = np.bincount(
        pairs.ends[is_selected & is_unambiguous].ravel(), minlength=pairs.n_nodes
    )
    selected_counts = np.bincount(pairs.ends[is_selected].ravel(), minlength=pairs.n_nodes)
    return safe_divide(unambiguous_counts, selected_counts), selected_counts > 0


def has_ambiguous_cliques(pairs: Pairs) -> bool:
    """Return whether most pairs in triangles lie in several maximal cliques."""
    fractions, is_in_triangle = _compute_unambiguous_fractions(pairs, pairs.triangles > 0)
    return bool(is_in_triangle.any() and fractions[is_in_triangle].mean() < _MIN_UNAMBIGUOUS_FRACTION)


def find_dense_pairs(pairs: Pairs, peeled: Hypergraph) -> BoolArray:
    """Return which pairs lie in a dense component of the subgraph of triangles."""
    endpoints = pairs.ends[pairs.triangles > 0]
    adjacency = sparse.coo_array(
        (np.ones(len(endpoints), np.int8), endpoints.T), (pairs.n_nodes, pairs.n_nodes)
    )
    components = connected_components(adjacency, directed=False)[1] + 1

    def sum_by_component(nodes: IntArray, values: FloatArray | None = None) -> FloatArray:
        return np.bincount(components[nodes], values, pairs.n_nodes + 1).astype(float)

    first_members = peeled.members[peeled.indptr[:-1]]
    components[sum_by_component(first_members)[components] < _MIN_COMPONENT_EDGES] = 0
    # One large clique can hold most of the pairs, so the largest reliable 1% of the cliques are excluded.
    reliable = np.flatnonzero(_is_reliable_clique(pairs, peeled))
    outliers = reliable[np.argsort(-peeled.sizes[reliable], kind="stable")[: math.ceil(peeled.n_edges / 100)]]
    is_included = pairs.coverage(take_edges(peeled, outliers)) == 0
    fractions, has_pairs = _compute_unambiguous_fractions(pairs, is_included & (pairs.triangles > 0))
    nodes = np.flatnonzero(has_pairs)
    is_ambiguous = sum_by_component(nodes, fractions[nodes]) < _MIN_UNAMBIGUOUS_FRACTION * sum_by_component(
        nodes
    )
    is_fragmented = sum_by_component(first_members) > _MAX_EDGES_PER_PAIR * sum_by_component(
        pairs.ends[is_included, 0]
    )
    return np.asarray((is_ambiguous & is_fragmented)[components[pairs.ends[:, 0]]])


def _is_reliable_clique(pairs: Pairs, H: Hypergraph) -> BoolArray:
    """Return which edges are large, have few outside neighbors, and have the minimum weight on half their pairs."""
    if H.n_edges == 0:
        return np.zeros(0, dtype=bool)
    indptr, pair_indices = pairs.within(H)
    starts = indptr[:-1]
    pair_counts = np.diff(indptr)
    weights = pairs.weights[pair_indices]
    inside_fractions = np.repeat(H.sizes - 2, pair_counts) / np.maximum(pairs.triangles[pair_indices], 1)
    is_isolated = np.add.reduceat(inside_fractions, starts) >= _MIN_RELIABLE_ISOLATION * pair_counts
    has_min_weight = weights == np.repeat(np.minimum.reduceat(weights, starts), pair_counts)
    is_uniform = 2 * np.add.reduceat(has_min_weight, starts) >= pair_counts
    return np.asarray((H.sizes >= _MIN_RELIABLE_SIZE) & is_isolated & is_uniform)
