"""The statistics of one hypergraph that the scores compare, in batches that are computed together."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse

from hedgerow import communities, measures
from hedgerow.communities import run_louvain
from hedgerow.comparison.metrics import LEVEL_STATISTICS
from hedgerow.core.array_types import IntArray
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.limits import estimate_pair_count
from hedgerow.core.transforms import clique_projection, filter_edges
from hedgerow.measures import Estimate, propagate_estimate

MAX_PROJECTED_PAIRS = 10**7
"""Past this, the modularity of the clique projection is estimated by that of the weighted one."""

_MAX_REPEATED_RUN_INCIDENCES = 50_000
"""Below this size Louvain's result varies enough to take the median of three runs."""

type Batch = Callable[[Hypergraph, int], tuple[Any, ...]]


def _count_elements(H: Hypergraph, seed: int) -> tuple[Any, ...]:
    labels = measures.components(H)
    largest = int(np.sum(labels == 0)), int(np.sum(labels[H.members[H.indptr[:-1]]] == 0))
    density = H.n_incidences / (H.n_nodes * H.n_edges)
    return H.degrees, H.sizes, H.n_nodes, H.n_edges, int(labels.max()) + 1, *largest, density


def _measure_triangles(H: Hypergraph, seed: int) -> tuple[Any, ...]:
    closure = measures.closure(H)
    closed = measures.closed_triangles(H)
    return (
        closure.clustering,
        closed,
        propagate_estimate(max(closure.triangles - closed, 0), closure.triangles, closed),
    )


def _partition_by_louvain(H: Hypergraph, objective: str, seed: int) -> tuple[float, IntArray]:
    """Return the modularity that Louvain reaches, and its partition."""
    if H.sizes.max(initial=0) < 2:
        return 0.0, np.arange(H.n_nodes)
    streams = np.random.default_rng(seed).spawn(3 if H.n_incidences < _MAX_REPEATED_RUN_INCIDENCES else 1)
    partitions = [run_louvain(H, kind=objective, random_state=rng) for rng in streams]
    runs = [(communities.modularity(H, labels, kind=objective), labels) for labels in partitions]
    return sorted(runs, key=lambda run: run[0])[len(runs) // 2]


def _measure_graph_modularity(heads: IntArray, tails: IntArray, n_nodes: int, seed: int) -> tuple[Any, ...]:
    endpoints = np.column_stack([heads, tails]).ravel()
    graph = Hypergraph.from_positions(np.arange(0, len(endpoints) + 1, 2), endpoints, np.arange(n_nodes))
    return _partition_by_louvain(graph, "projection", seed)[:1]


def _measure_clique_modularity(H: Hypergraph, seed: int) -> tuple[Any, ...]:
    if estimate_pair_count(H.sizes, H.n_nodes) > MAX_PROJECTED_PAIRS:
        return (Estimate(_partition_by_louvain(H, "projection", seed)[0]),)
    pairs = sparse.triu(clique_projection(H, weighting="binary"), format="coo")
    return _measure_graph_modularity(pairs.row, pairs.col, H.n_nodes, seed)


def _measure_bipartite_modularity(H: Hypergraph, seed: int) -> tuple[Any, ...]:
    return _measure_graph_modularity(H.members, H.n_nodes + H.owners, H.n_nodes + H.n_edges, seed)


def _measure_level(level: int, H: Hypergraph, seed: int) -> tuple[Any, ...]:
    statistics = measures.level_statistics(H, level)
    return tuple(statistics[name] for name in LEVEL_STATISTICS)


def _make_batch(measure: Callable[..., Any], **options: Any) -> Batch:
    return lambda H, seed: (measure(H, **options),)


BATCHES: dict[tuple[str, ...], Batch] = {
    ("hpd",): _make_batch(measures.portrait),
    ("hpd_drop_singletons",): lambda H, seed: (measures.portrait(filter_edges(H, min_size=2)),),
    ("hypertrans",): _make_batch(measures.hypertrans),
    ("hns",): _make_batch(measures.signature),
    ("hns45",): _make_batch(measures.signature, extended=True),
    **{
        tuple(f"level{level}_{name}" for name in LEVEL_STATISTICS): partial(_measure_level, level)
        for level in (4, 3, 2, 1)
    },
    ("modularity_clique",): _measure_clique_modularity,
    ("modularity_bipartite",): _measure_bipartite_modularity,
    ("modularity_line",): lambda H, seed: _measure_bipartite_modularity(H, seed + 1),
    ("modularity_hypergraph", "nmi"): lambda H, seed: _partition_by_louvain(H, "linear", seed),
    ("clustering", "closed_triangles", "open_triangles"): _measure_triangles,
    ("lcc_diameter",): _make_batch(measures.diameter),
    ("line_edges",): _make_batch(measures.line_edges),
    ("clique_edges",): _make_batch(measures.clique_edges),
    ("overlapness_egonet",): _make_batch(measures.egonet_overlapness),
    ("overlapness_global",): _make_batch(measures.overlapness),
    ("assortativity",): _make_batch(measures.assortativity),
    ("assortativity_pairs",): _make_batch(measures.assortativity, weighting="pairs"),
    (
        "degree_w1", "size_w1", "nodes", "hyperedges", "components", "lcc_nodes", "lcc_hyperedges",
        "incidence_density",
    ): _count_elements,
}  # fmt: skip
"""For each tuple of metrics, the function that computes their statistics on one hypergraph. Slowest first."""


def measure_batch(
    task: tuple[tuple[str, ...], int], hypergraphs: list[Hypergraph], seed: int
) -> dict[str, Any]:
    """Compute one batch of statistics on one of the hypergraphs."""
    names, index = task
    return dict(zip(names, BATCHES[names](hypergraphs[index], seed), strict=True))
