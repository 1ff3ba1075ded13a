"""Centralities and cores. Each method returns one score for each node."""

lazy from hedgerow.ranking.api import rank
lazy from hedgerow.ranking.cores import core_numbers, hypercore_numbers, hypercoreness
lazy from hedgerow.ranking.katz import compute_katz_centrality
lazy from hedgerow.ranking.methods import METHODS
lazy from hedgerow.ranking.methods import PRESETS as PRESETS
lazy from hedgerow.ranking.nonlinear import NodeEdgeScores, core_periphery, node_edge, node_edge_scores
lazy from hedgerow.ranking.paths import s_betweenness, s_closeness, s_harmonic
lazy from hedgerow.ranking.perron import eigenvector
lazy from hedgerow.ranking.tensors import h_eigenvector, z_eigenvector
lazy from hedgerow.ranking.walks import compute_directed_pagerank, degree, pagerank

__all__ = [
    "METHODS",
    "NodeEdgeScores",
    "compute_directed_pagerank",
    "compute_katz_centrality",
    "core_numbers",
    "core_periphery",
    "degree",
    "eigenvector",
    "h_eigenvector",
    "hypercore_numbers",
    "hypercoreness",
    "node_edge",
    "node_edge_scores",
    "pagerank",
    "rank",
    "s_betweenness",
    "s_closeness",
    "s_harmonic",
    "z_eigenvector",
]
