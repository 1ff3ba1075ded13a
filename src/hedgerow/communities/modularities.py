"""Modularities with fixed parameters: Newman's on the projection, and the three of Kamiński et al."""

import numpy as np

from hedgerow.communities.coarsening import CoarsenedHypergraph, build_finest_level
from hedgerow.communities.labels import compact_labels, count_clusters, expand_labels
from hedgerow.communities.leiden import build_optimizer
from hedgerow.communities.objectives import (
    AdditiveObjective,
    build_modularity_objective,
    build_projection_objective,
)
from hedgerow.core.array_types import BoolArray, IntArray, RandomStateLike
from hedgerow.core.errors import check_choice
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.ignored_fields import warn_ignored_fields
from hedgerow.core.labels import Labels, encode_labels
from hedgerow.core.operators import weights

MODULARITY_KINDS = ("linear", "majority", "strict", "projection")


def modularity(H: Hypergraph, labels: Labels, *, kind: str = "linear") -> float:
    """Compute the fraction of edge weight within clusters, minus its expectation given the degrees.

    Costs O(incidences).

    Parameters
    ----------
    H : Hypergraph
        The hypergraph. Edge weights are used.
    labels : sequence or mapping
        The cluster of each node, in node order or by node id. A node without a label is a singleton.
    kind : {"linear", "majority", "strict", "projection"}, default="linear"
        An edge of k members, c of them in one cluster, counts only if c > k/2: as c/k (``"linear"``), as 1
        (``"majority"``), or as 1 if c = k (``"strict"``). Edges of one member count too. ``"projection"`` is
        Newman's modularity of the graph in which an edge gives each of its pairs the weight 1/(k − 1).

    Returns
    -------
    float
        The modularity, or 0 if there are no edges.

    Raises
    ------
    InputError
        If `kind` is unknown, or `labels` does not match the nodes.

    References
    ----------
    Kamiński, Poulin, Prałat, Szufel and Théberge (2019), *Clustering via hypergraph modularity*.

    Examples
    --------
    >>> modularity(Hypergraph.from_edges([[1, 2, 3], [4, 5, 6]]), list("aaabbb"), kind="strict")
    0.75
    """
    codes, _ = encode_labels(H, labels)
    codes[codes < 0] = H.n_nodes + np.arange(np.count_nonzero(codes < 0))
    if (level := _select_counted_edges(H, kind)) is None:
        return 0.0
    hypergraph, is_active = level
    return compute_modularity(hypergraph, codes[is_active], kind)


def maximize_modularity(
    H: Hypergraph, *, kind: str = "linear", random_state: RandomStateLike = None
) -> IntArray:
    """Find a partition of high `modularity` with one run of Leiden.

    Parameters
    ----------
    H : Hypergraph
        The hypergraph. Edge weights are used.
    kind : {"linear", "majority", "strict", "projection"}, default="linear"
        As for `modularity`.
    random_state : int or numpy.random.Generator, optional
        Seed of the order of moves.

    Returns
    -------
    ndarray of shape (n_nodes,)
        The cluster of each node. Cluster 0 is the largest.

    Raises
    ------
    InputError
        If `kind` is unknown.

    Examples
    --------
    >>> maximize_modularity(Hypergraph.from_edges([[1, 2, 3], [4, 5], [6, 7]]), random_state=0).tolist()
    [0, 0, 0, 1, 1, 2, 2]
    """
    if (level := _select_counted_edges(H, kind)) is None:
        return np.arange(H.n_nodes)
    hypergraph, is_active = level
    objective = build_modularity_objective(hypergraph, kind)
    return expand_labels(
        optimize_modularity(hypergraph, objective, np.random.default_rng(random_state)), is_active
    )


def run_louvain(H: Hypergraph, *, kind: str = "linear", random_state: RandomStateLike = None) -> IntArray:
    """Run Louvain on the projection, then move single nodes by `kind` of `modularity`.

    Published comparison scores are defined by this procedure. Leiden finds better partitions.

    Examples
    --------
    >>> run_louvain(Hypergraph.from_edges([[1, 2, 3], [4, 5]]), kind="projection", random_state=0).tolist()
    [0, 0, 0, 1, 1]
    """
    if (level := _select_counted_edges(H, kind)) is None:
        return np.arange(H.n_nodes)
    hypergraph, is_active = level
    rng = np.random.default_rng(random_state)
    labels: IntArray = np.arange(hypergraph.n_nodes)
    optimizer = build_optimizer(hypergraph, build_projection_objective(hypergraph))
    while True:
        singletons = np.arange(count_clusters(labels))
        merged_labels = compact_labels(optimizer.move_nodes(singletons, rng)[0])
        if count_clusters(merged_labels) == len(singletons):
            break
        optimizer = optimizer.aggregate_clusters(merged_labels)
        labels = merged_labels[labels]
    if kind != "projection":
        labels, _ = build_optimizer(hypergraph, build_modularity_objective(hypergraph, kind)).move_nodes(
            labels, rng
        )
    return expand_labels(compact_labels(labels), is_active)


def compute_modularity(hypergraph: CoarsenedHypergraph, labels: IntArray, kind: str) -> float:
    """Return the normalized modularity of `labels`."""
    total_weight = hypergraph.total_degree / 2 if kind == "projection" else float(hypergraph.weights.sum())
    merged = hypergraph.merge_clusters(compact_labels(labels))
    return build_modularity_objective(hypergraph, kind).evaluate(merged) / total_weight


def optimize_modularity(
    hypergraph: CoarsenedHypergraph, objective: AdditiveObjective, rng: np.random.Generator
) -> IntArray:
    """Return the labels after two iterations of Leiden."""
    labels = None
    if not objective.is_pairwise:
        # From singletons, no single move earns the reward of a large edge, so start from the projection.
        labels = build_optimizer(hypergraph, build_projection_objective(hypergraph)).run_leiden(None, rng)
    return build_optimizer(hypergraph, objective).run_leiden(labels, rng, n_iterations=2)


def _select_counted_edges(H: Hypergraph, kind: str) -> tuple[CoarsenedHypergraph, BoolArray] | None:
    """Return `build_finest_level` of the edges that a modularity counts, or None if there are none."""
    check_choice("kind", kind, MODULARITY_KINDS)
    min_size = 2 if kind == "projection" else 1
    if not weights(H)[H.sizes >= min_size].any():
        return None
    with warn_ignored_fields(H, "Modularity", ("edge_weights",)):
        return build_finest_level(H, min_size=min_size)
