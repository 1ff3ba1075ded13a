"""Negative examples: random edges with the sizes of positive ones, and never an edge that occurs."""

import numpy as np

from hedgerow.core.algorithms.edge_hashing import hash_edges
from hedgerow.core.array_types import Array, IntArray
from hedgerow.core.errors import check_choice
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.jit.pair_keys import pack_pair, pack_unordered_pair
from hedgerow.core.numerics.arrays import build_indptr, gather_row_indices
from hedgerow.core.transforms import joined, take_edges
from hedgerow.prediction.history_index import HistoryIndex
from hedgerow.prediction.indexing import build_edges, is_in_sorted

_MAX_ATTEMPTS = 12
"""Rounds of rejection sampling, for a whole edge and for a duplicate member."""

_MAX_MOTIF_ATTEMPTS = 4

_SWAP_PROPOSALS = 16
"""Replacement nodes that the swap sampler proposes for each edge."""


def sample_negatives(
    index: HistoryIndex,
    positives: Hypergraph,
    sampler: str,
    rng: np.random.Generator,
    *,
    excluded_hashes: Array | None = None,
    n_unseen_nodes: int = 0,
) -> tuple[Hypergraph, IntArray]:
    """Return a negative for each positive for which one was found, and the indices of those positives.

    No negative is an edge of the history or has one of the sorted `excluded_hashes` (default: the positives').
    Uniform draws include `n_unseen_nodes` nodes that the history lacks.
    """
    check_choice("kind of negative", sampler, SAMPLERS)
    if excluded_hashes is None:
        excluded_hashes = np.unique(hash_edges(positives))
    population = np.append(np.flatnonzero(index.H.degrees), positives.n_nodes + np.arange(n_unseen_nodes))
    pending = np.arange(positives.n_edges)
    negatives = []
    sources = []
    for _ in range(_MAX_ATTEMPTS):
        templates = take_edges(positives, pending)
        members = SAMPLERS[sampler](index, templates, population, rng)
        proposals = build_edges(templates.sizes, members, positives.n_nodes)
        is_accepted = index.is_new(proposals) & ~is_in_sorted(excluded_hashes, hash_edges(proposals))
        is_accepted &= proposals.sizes == templates.sizes
        negatives.append(take_edges(proposals, is_accepted))
        sources.append(pending[is_accepted])
        pending = pending[~is_accepted]
        if not len(pending):
            break
    return joined(negatives), np.concatenate(sources)


def estimate_unseen_nodes(H: Hypergraph) -> int:
    """Estimate how many nodes have not appeared yet, by the bias-corrected Chao1, up to ten times those that have."""
    singletons, doubletons = np.bincount(H.degrees, minlength=3)[1:3]
    return int(min(singletons * (singletons - 1) / (2 * (doubletons + 1)), 10 * np.count_nonzero(H.degrees)))


def _sample_uniform(
    index: HistoryIndex, edges: Hypergraph, population: IntArray, rng: np.random.Generator
) -> IntArray:
    """Draw every member uniformly."""
    return _fill_members(edges, np.full(edges.n_incidences, -1), population, rng)


def _sample_by_degree(
    index: HistoryIndex, edges: Hypergraph, population: IntArray, rng: np.random.Generator
) -> IntArray:
    """Draw every member in proportion to its degree."""
    return _fill_members(edges, np.full(edges.n_incidences, -1), index.H.members, rng)


def _sample_half(
    index: HistoryIndex, edges: Hypergraph, population: IntArray, rng: np.random.Generator
) -> IntArray:
    """Keep a random half of the members, and draw the rest uniformly."""
    is_kept = _rank_incidences(edges) < edges.sizes[edges.owners] // 2
    return _fill_members(edges, np.where(is_kept, _shuffle_members(edges, rng), -1), population, rng)


def _sample_motif(
    index: HistoryIndex, edges: Hypergraph, population: IntArray, rng: np.random.Generator
) -> IntArray:
    """Grow a connected set in the co-occurrence graph."""
    starts = edges.indptr[:-1]
    members = np.zeros(edges.n_incidences, np.int64)
    members[starts] = rng.choice(index.adjacency.neighbors, len(starts))
    ranks = _rank_incidences(edges)
    size = 1
    while size < edges.sizes.max(initial=0):
        # Growing by a quarter takes a logarithmic number of rounds.
        next_size = size + max(size // 4, 1)
        pending: IntArray = np.flatnonzero((ranks >= size) & (ranks < next_size))
        for _ in range(_MAX_MOTIF_ATTEMPTS):
            parents = starts[edges.owners[pending]] + rng.integers(size, size=len(pending))
            members[pending] = _draw_neighbors(index, members[parents], rng)
            incidences = gather_row_indices(edges.indptr, np.unique(edges.owners[pending]))
            pending = _find_duplicate_members(edges, members, incidences[ranks[incidences] < next_size])
            pending = pending[ranks[pending] >= size]
        size = next_size
    return members


def _sample_swap(
    index: HistoryIndex, edges: Hypergraph, population: IntArray, rng: np.random.Generator
) -> IntArray:
    """Replace one member by a node that has co-occurred with all the others."""
    members = _shuffle_members(edges, rng)
    # Each proposal is a neighbour of the second member, and would replace the first.
    proposal_edges = np.repeat(np.arange(edges.n_edges), _SWAP_PROPOSALS)
    proposals = _draw_neighbors(index, members[edges.indptr[proposal_edges] + 1], rng)
    sizes = edges.sizes[proposal_edges]
    indptr = build_indptr(sizes)
    current = members[gather_row_indices(edges.indptr, proposal_edges)]
    is_violation = ~is_in_sorted(index.pair_keys, pack_unordered_pair(current, np.repeat(proposals, sizes)))
    is_violation[indptr[:-1]] = current[indptr[:-1]] == proposals
    is_valid = ~np.logical_or.reduceat(is_violation, indptr[:-1])
    members[edges.indptr[proposal_edges[is_valid]]] = proposals[is_valid]
    return members


SAMPLERS = frozendict(
    uniform=_sample_uniform,
    degree=_sample_by_degree,
    half=_sample_half,
    motif=_sample_motif,
    swap=_sample_swap,
)
"""Each returns a new member for every incidence of the edges."""


def _fill_members(
    edges: Hypergraph, members: IntArray, population: IntArray, rng: np.random.Generator
) -> IntArray:
    """Draw from `population` where `members` is negative, and redraw the duplicates within an edge."""
    pending: IntArray = np.flatnonzero(members < 0)
    for _ in range(_MAX_ATTEMPTS):
        members[pending] = population[rng.integers(len(population), size=len(pending))]
        incidences = gather_row_indices(edges.indptr, np.unique(edges.owners[pending]))
        pending = _find_duplicate_members(edges, members, incidences)
        if not len(pending):
            break
    return members


def _find_duplicate_members(edges: Hypergraph, members: IntArray, incidences: IntArray) -> IntArray:
    keys = pack_pair(edges.owners[incidences], members[incidences])
    return np.delete(incidences, np.unique(keys, return_index=True)[1])


def _rank_incidences(edges: Hypergraph) -> IntArray:
    return np.arange(edges.n_incidences) - edges.indptr[edges.owners]


def _shuffle_members(edges: Hypergraph, rng: np.random.Generator) -> IntArray:
    return edges.members[np.argsort(edges.owners + rng.random(edges.n_incidences))].astype(np.int64)


def _draw_neighbors(index: HistoryIndex, nodes: IntArray, rng: np.random.Generator) -> IntArray:
    """Return a uniform neighbour of each node, or the node itself if it has none."""
    indptr, neighbors, _ = index.adjacency
    rows = index.clip_nodes(nodes)
    degrees = index.neighbor_counts[rows]
    entries = indptr[rows] + (rng.random(len(rows)) * degrees).astype(np.int64)
    return np.where(degrees > 0, neighbors.take(entries, mode="clip"), nodes)
