"""The names of the metrics, their families and their descriptions."""

from collections.abc import Iterable

from hedgerow.core.errors import check_choice

LEVEL_STATISTICS = {
    "clustering": "mean clustering",
    "lcc_fraction": "share in the largest component",
    "effective_diameter": "effective diameter",
}

FAMILIES: dict[str, dict[str, str]] = {
    "micro": {
        "degree_w1": "Degrees: their mean, and as the gap the Wasserstein distance",
        "size_w1": "Sizes: their mean, and as the gap the Wasserstein distance",
        "clustering": "Mean clustering coefficient",
    },
    "community": {"nmi": "Agreement of the communities, on the shared nodes"},
    "patterns": {
        "assortativity": "Correlation of the degrees within a group",
        "closed_triangles": "Triples inside a group",
        "open_triangles": "Triangles that no one group holds",
    },
    "modularity": {
        "modularity_clique": "Modularity of the clique projection",
        "modularity_bipartite": "Modularity of the graph of nodes and groups",
        "modularity_line": "A second run of modularity_bipartite, which published tables list under this name",
        "modularity_hypergraph": "Linear hypergraph modularity",
    },
    "structure": {
        "incidence_density": "Memberships over nodes times groups",
        "lcc_diameter": "Diameter of the largest component",
        "clique_edges": "Pairs of nodes that share a group",
        "line_edges": "Pairs of groups that share a node",
    },
    "size": {
        "nodes": "Nodes that are in a group",
        "hyperedges": "Groups",
        "lcc_nodes": "Nodes of the largest component",
        "lcc_hyperedges": "Groups of the largest component",
    },
    "overlap": {
        "hypertrans": "Transitivity of overlapping groups",
        "overlapness_global": "Mean degree",
        "overlapness_egonet": "Mean overlap of a node's groups",
    },
    "higher_order": {
        "hns": "Node features: Hyper NetSimile, the distance of 21 of their moments",
        "hpd": "Distances between groups: the hyperedge portrait divergence",
    },
    "reconstruction": {
        "intersection": "Distinct groups that both have",
        "jaccard": "Distinct groups that both have, over those that either has",
    },
    "levels": {
        f"level{level}_{name}": f"Graph of {subsets}: {meaning}"
        for level, subsets in enumerate(("nodes", "pairs", "triples", "quadruples"), 1)
        for name, meaning in LEVEL_STATISTICS.items()
    },
}
"""For each family, its scores and what they compare."""

DESCRIPTIONS = {name: meaning for family in FAMILIES.values() for name, meaning in family.items()} | {
    "components": "Connected components",
    "assortativity_pairs": "Assortativity, with every pair of members counted once",
    "hns45": "Hyper NetSimile with nine features and five moments",
    "hpd_drop_singletons": "Portrait divergence without the groups of one member",
}
"""Every score. The last four are in no family."""

TITLES = {
    name: description if name in FAMILIES["levels"] else description.partition(":")[0]
    for name, description in DESCRIPTIONS.items()
}
"""For every score, a short name for a table or a sentence."""

HIGHER_IS_CLOSER = ("nmi", "intersection", "jaccard")

_NON_DEFAULT_METRICS = {"hypertrans", "modularity_line", "hns45", "hpd_drop_singletons", *FAMILIES["levels"]}
_METRIC_SETS: dict[str, Iterable[str]] = {
    "default": [name for name in DESCRIPTIONS if name not in _NON_DEFAULT_METRICS],
    "all": DESCRIPTIONS,
    **FAMILIES,
}


def resolve_metric_names(metrics: str | Iterable[str]) -> list[str]:
    """Expand scores, families, ``"default"`` and ``"all"``, listed or joined by commas, to score names.

    Examples
    --------
    >>> resolve_metric_names("higher_order, nodes")
    ['hns', 'hpd', 'nodes']
    """
    names: list[str] = []
    for token in map(str.strip, metrics.split(",") if isinstance(metrics, str) else metrics):
        check_choice("metrics", token, [*_METRIC_SETS, *DESCRIPTIONS])
        names += _METRIC_SETS.get(token, [token])
    return list(dict.fromkeys(names))
