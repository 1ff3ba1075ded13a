"""Structural measures of one hypergraph. They ignore weights and directions, and log a warning if there are any."""

lazy from hedgerow.measures.directed import (
    compute_in_degrees,
    compute_out_degrees,
    find_reachable_nodes,
    find_reciprocated_edges,
)
lazy from hedgerow.measures.distances import count_second_neighbours as count_second_neighbours
lazy from hedgerow.measures.distances import diameter, distance_histogram, effective_diameter
lazy from hedgerow.measures.distributions import (
    assortativity,
    components,
    degree_distribution,
    size_distribution,
)
lazy from hedgerow.measures.estimates import Estimate
lazy from hedgerow.measures.estimates import propagate_estimate as propagate_estimate
lazy from hedgerow.measures.kernels.overlap import JACCARD as JACCARD
lazy from hedgerow.measures.laplacians import build_multiorder_laplacian, build_order_laplacian
lazy from hedgerow.measures.levels import level_hypergraph, level_statistics
lazy from hedgerow.measures.motifs import Motifs, count_motifs
lazy from hedgerow.measures.neighbourhoods import (
    clique_edges,
    egonet_overlapness,
    neighbour_counts,
    repeated_pairs,
)
lazy from hedgerow.measures.neighbourhoods import sum_over_neighbours as sum_over_neighbours
lazy from hedgerow.measures.null_model import Contrast, against_chance
lazy from hedgerow.measures.overlap import hyperwedges, line_edges, nestedness, overlapness, repeated_edges
lazy from hedgerow.measures.overlap import sample_intersections as sample_intersections
lazy from hedgerow.measures.paths import (
    compute_distances,
    compute_eccentricities,
    find_s_components,
    find_shortest_path,
)
lazy from hedgerow.measures.portraits import Portrait, portrait
lazy from hedgerow.measures.signatures import Signature, node_features, signature
lazy from hedgerow.measures.simpliciality import Simpliciality, compute_simpliciality
lazy from hedgerow.measures.summary import describe
lazy from hedgerow.measures.temporal import EdgeActivity, count_edges_by_period
lazy from hedgerow.measures.temporal_paths import compute_arrival_times, iter_snapshots
lazy from hedgerow.measures.topology import build_hodge_laplacian, compute_betti_numbers
lazy from hedgerow.measures.transitivity import hyper_clustering, hypertrans
lazy from hedgerow.measures.triads import Closure, closed_triangles, closure, clustering, triangles

__all__ = [
    "Closure",
    "Contrast",
    "EdgeActivity",
    "Estimate",
    "Motifs",
    "Portrait",
    "Signature",
    "Simpliciality",
    "against_chance",
    "assortativity",
    "build_hodge_laplacian",
    "build_multiorder_laplacian",
    "build_order_laplacian",
    "clique_edges",
    "closed_triangles",
    "closure",
    "clustering",
    "components",
    "compute_arrival_times",
    "compute_betti_numbers",
    "compute_distances",
    "compute_eccentricities",
    "compute_in_degrees",
    "compute_out_degrees",
    "compute_simpliciality",
    "count_edges_by_period",
    "count_motifs",
    "degree_distribution",
    "describe",
    "diameter",
    "distance_histogram",
    "effective_diameter",
    "egonet_overlapness",
    "find_reachable_nodes",
    "find_reciprocated_edges",
    "find_s_components",
    "find_shortest_path",
    "hyper_clustering",
    "hypertrans",
    "hyperwedges",
    "iter_snapshots",
    "level_hypergraph",
    "level_statistics",
    "line_edges",
    "neighbour_counts",
    "nestedness",
    "node_features",
    "overlapness",
    "portrait",
    "repeated_edges",
    "repeated_pairs",
    "signature",
    "size_distribution",
    "triangles",
]
