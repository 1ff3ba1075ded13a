"""The ranking methods by name. Each is called as ``method(H)`` and returns one score for each node."""

from hedgerow.core.registry import MethodRegistry

METHODS = MethodRegistry(
    "hedgerow.ranking",
    {
        "pagerank": "walks:pagerank",
        "directed-pagerank": "walks:compute_directed_pagerank",
        "degree": "walks:degree",
        "katz": "katz:compute_katz_centrality",
        "eigenvector": "perron:eigenvector",
        "z-eigenvector": "tensors:z_eigenvector",
        "h-eigenvector": "tensors:h_eigenvector",
        "node-edge": "nonlinear:node_edge",
        "s-betweenness": "paths:s_betweenness",
        "s-closeness": "paths:s_closeness",
        "s-harmonic": "paths:s_harmonic",
        "k-core": "cores:core_numbers",
        "hyper-core": "cores:hypercore_numbers",
        "hyper-coreness": "cores:hypercoreness",
        "core-periphery": "nonlinear:core_periphery",
    },
)

USED_FIELDS = frozendict(
    {
        "pagerank": ("edge_weights", "incidence_weights", "node_weights"),
        "directed-pagerank": ("edge_weights", "incidence_weights", "node_weights", "directions"),
        "degree": ("edge_weights",),
        "katz": ("edge_weights",),
        "eigenvector": ("edge_weights",),
        "z-eigenvector": ("edge_weights",),
        "h-eigenvector": ("edge_weights",),
        "node-edge": ("edge_weights", "node_weights"),
        "core-periphery": ("edge_weights",),
    }
)
"""The weights that each method uses. It warns about any other weights or directions in the data."""

PRESETS = frozendict({"linear": (1.0, 1.0), "log-exp": (0.0, 0.1), "max": (15.0, 0.2)})
"""The variants of node-edge centrality: the exponent of φ, where 0 means the logarithm, and the exponent of g."""
