"""Limit the influence of hub nodes and of heavy-tailed edge weights on clustering."""

from dataclasses import replace

import numpy as np

from hedgerow.communities.affinities import ALL_OR_NOTHING
from hedgerow.communities.coarsening import CoarsenedHypergraph, build_finest_level
from hedgerow.communities.model_selection import fit_modularity
from hedgerow.communities.search import ClusteringProblem
from hedgerow.core.array_types import BoolArray, FloatArray
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.operators import weights
from hedgerow.core.transforms import take_edges, take_nodes

_MIN_HUB_FRACTION = 1 / 3
"""A hub is in more than this fraction of the edges."""
_MIN_EVEN_FRACTION = 0.75
"""Weights are even, and left unchanged, if their effective sample size exceeds this fraction of the edges."""
_MIN_COMPRESSED_FRACTION = 0.5
"""Uneven weights are compressed until their effective sample size reaches this fraction of the edges."""
_CLIP_QUANTILE = 0.99


def take_linking_edges(H: Hypergraph) -> Hypergraph:
    """Return `H` with only the edges of positive weight and two or more members."""
    is_linking = (H.sizes > 1) & (weights(H) > 0)
    return H if is_linking.all() else take_edges(H, is_linking)


def remove_hubs(H: Hypergraph, min_nodes: int) -> tuple[Hypergraph, BoolArray]:
    """Return `H` without hubs and the nodes linked only to hubs, and the mask of the nodes kept.

    A hub is in over a third of the edges, and in far more than the median node. Hubs are kept if their removal
    would leave fewer than `min_nodes` linked nodes, or at most half of them. `H` has only linking edges.
    """
    edge_fractions = H.degrees / H.n_edges
    all_nodes = np.ones(H.n_nodes, dtype=bool)
    median = float(np.median(edge_fractions[edge_fractions > 0]))
    # "Far more" is five times the median or, on dense data, two thirds of the way from the median to 1.
    is_hub = edge_fractions > max(_MIN_HUB_FRACTION, min(5 * median, (2 + median) / 3))
    if not is_hub.any():
        return H, all_nodes
    remaining_sizes = np.bincount(H.owners, ~is_hub[H.members], H.n_edges)
    is_linked = ~is_hub & (np.bincount(H.members, remaining_sizes[H.owners] > 1, H.n_nodes) > 0)
    if is_linked.sum() < min_nodes or 2 * is_linked.sum() <= np.count_nonzero(edge_fractions):
        return H, all_nodes
    is_kept = is_linked | (edge_fractions == 0)
    return take_linking_edges(take_nodes(H, is_kept)), is_kept


def compress_weights(H: Hypergraph, rng: np.random.Generator) -> Hypergraph:
    """Clip uneven edge weights and take their square roots, or drop them if that gives the larger positive saving."""
    if H.edge_weights is None:
        return H
    values = H.edge_weights / H.edge_weights.max()
    if _compute_effective_fraction(values) > _MIN_EVEN_FRACTION:
        return H
    values = np.minimum(values, np.quantile(values, _CLIP_QUANTILE, method="lower"))
    values = np.maximum(values / max(values.max(), 1e-300), 1e-300)
    while _compute_effective_fraction(values) < _MIN_COMPRESSED_FRACTION:
        values = np.sqrt(values)
    weighted = H.replace(edge_weights=values)
    unweighted = H.replace(edge_weights=None)
    is_noise = _compute_projection_saving(unweighted, rng) > max(_compute_projection_saving(weighted, rng), 0)
    return unweighted if is_noise else weighted


def build_scaled_level(H: Hypergraph, exponent: float = 1.0) -> CoarsenedHypergraph:
    """Return `build_finest_level` with weights that sum to the effective sample size (Σw)²/Σw².

    Duplicate edges are rarely independent evidence.
    """
    hypergraph, _ = build_finest_level(H, exponent=exponent)
    fractions = hypergraph.weights / hypergraph.weights.sum()
    return replace(hypergraph, weights=fractions / (fractions @ fractions))


def _compute_effective_fraction(values: FloatArray) -> float:
    fractions = values / values.sum()
    return float(1 / (fractions @ fractions) / len(values))


def _compute_projection_saving(H: Hypergraph, rng: np.random.Generator) -> float:
    hypergraph = build_scaled_level(H)
    return fit_modularity(
        ClusteringProblem(hypergraph), hypergraph, "projection", [ALL_OR_NOTHING], rng
    ).saving
