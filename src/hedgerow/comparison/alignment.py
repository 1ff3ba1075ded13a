"""Matching the nodes of two hypergraphs, by id or by structure."""

import numpy as np
from scipy import sparse
lazy from scipy.optimize import linear_sum_assignment
lazy from scipy.spatial.distance import cdist

from hedgerow.core.array_types import FloatArray, IntArray
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.ids import find_indices, find_indices_by_text
from hedgerow.core.limits import check_limit
from hedgerow.core.numerics.arrays import safe_divide
from hedgerow.core.transforms import bare, clique_projection, drop_repeats, filter_edges

MAX_ALIGNED_NODES = 5000
"""Alignment stores a dense matrix of real nodes by sampled nodes."""
_ANNEALING_STEPS = 30
_SINKHORN_ITERATIONS = 10
_MAX_SIGNATURE_SIZE = 6
"""A node's signature counts its edges of each size up to this one, which includes all larger ones."""
_SIGNATURE_NEIGHBORS = 16
"""A node's signature has this many of its highest co-occurrence counts."""


def match_nodes_by_id(real: Hypergraph, other: Hypergraph) -> IntArray:
    """Return for each node of `other` the index of the real node with its id, or -1. The matching is injective."""
    matches = find_indices_by_text(real.node_ids, other.node_ids)
    is_shared = np.bincount(matches + 1)[matches + 1] > 1
    matches[is_shared] = find_indices(real.node_ids, other.node_ids[is_shared])
    return matches


def to_common_nodes(real: Hypergraph, other: Hypergraph, matches: IntArray) -> tuple[Hypergraph, Hypergraph]:
    """Return both hypergraphs on one node set: the real nodes, then the unmatched nodes of `other`."""
    indices = np.where(matches >= 0, matches, real.n_nodes + np.arange(other.n_nodes))
    nodes = np.arange(real.n_nodes + other.n_nodes)
    return (
        Hypergraph.from_positions(real.indptr, real.members, nodes),
        Hypergraph.from_positions(other.indptr, indices[other.members], nodes),
    )


def can_align(real: Hypergraph, other: Hypergraph) -> bool:
    """Tell whether two hypergraphs are small enough for `align`.

    Parameters
    ----------
    real, other : Hypergraph
        The two hypergraphs.

    Returns
    -------
    bool
        True if neither has more than 5,000 nodes.
    """
    return max(real.n_nodes, other.n_nodes) <= MAX_ALIGNED_NODES


def align(real: Hypergraph, other: Hypergraph) -> IntArray:
    """Match nodes by structure, with graduated assignment.

    A soft matching starts from similar node signatures, is sharpened until neighbors match neighbors, and is
    rounded. It recovers a relabeled copy unless the data is sparse with many equivalent nodes. Takes O(nodes²) memory.

    Parameters
    ----------
    real, other : Hypergraph
        The two hypergraphs. Their ids are ignored.

    Returns
    -------
    ndarray of shape (other.n_nodes,)
        For each node of `other` the index of a real node, or -1.

    Raises
    ------
    LimitError
        Unless `can_align` is true.
    """

    hint = "Match the nodes by id instead."
    check_limit("nodes to align", max(real.n_nodes, other.n_nodes), MAX_ALIGNED_NODES, hint)
    real_signatures, real_adjacency = _compute_node_signatures(real)
    signatures, adjacency = _compute_node_signatures(other)
    cost = cdist(signatures, real_signatures, "sqeuclidean").astype(np.float32)
    cost /= 0.05 + np.median(cost.min(axis=1))
    matching = _sinkhorn_normalize(-cost)
    for step in range(_ANNEALING_STEPS):
        support = adjacency @ matching @ real_adjacency
        support /= np.maximum(support.max(axis=1, keepdims=True), 1e-30)
        matching = _sinkhorn_normalize((5 + step) * support - cost)
    matches = np.full(other.n_nodes, -1)
    rows, columns = linear_sum_assignment(matching, maximize=True)
    matches[rows] = columns
    return matches


def _compute_node_signatures(H: Hypergraph) -> tuple[FloatArray, FloatArray]:
    """Return a structural signature of each node, and the symmetrically normalized log co-occurrence counts."""
    H = drop_repeats(filter_edges(bare(H), min_size=2))
    counts = clique_projection(H).toarray()
    size_columns = np.minimum(H.sizes, _MAX_SIGNATURE_SIZE)[H.owners] - 2
    shape = H.n_nodes, _MAX_SIGNATURE_SIZE - 1
    by_size = sparse.coo_array((np.ones(H.n_incidences), (H.members, size_columns)), shape)
    padded = np.pad(counts, ((0, 0), (0, _SIGNATURE_NEIGHBORS)))
    strongest = -np.sort(-padded, axis=1)[:, :_SIGNATURE_NEIGHBORS]
    signatures = np.log1p(
        np.column_stack([by_size.toarray(), H.degrees, (counts > 0).sum(axis=1), strongest])
    )
    adjacency = np.log1p(counts)
    scale = np.sqrt(safe_divide(1.0, adjacency.sum(axis=1)))
    return signatures, (adjacency * scale * scale[:, None]).astype(np.float32)


def _sinkhorn_normalize(logits: FloatArray) -> FloatArray:
    """Return ``exp(logits)`` scaled to be approximately doubly stochastic."""
    # The floor keeps every product clear of subnormal numbers, which are very slow.
    kernel = np.exp(np.maximum(logits - logits.max(axis=1, keepdims=True), -40))
    rows: FloatArray = np.ones(len(kernel), dtype=np.float32)
    for _ in range(_SINKHORN_ITERATIONS):
        columns = 1 / (rows @ kernel)
        rows = 1 / (kernel @ columns)
    balanced: FloatArray = np.maximum(kernel * columns * rows[:, None], 1e-20)
    return balanced
