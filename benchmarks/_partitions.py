"""Hypergraphs with known communities, and the baseline of the community benchmarks."""

import gzip
import random

import numpy as np
from scipy import sparse

import hedgerow as hr
from benchmarks.harness import DATA

SCHOOLS = ("contact-high-school", "contact-primary-school")
LABELLED = (
    *SCHOOLS,
    "senate-committees",
    "house-committees",
    "senate-bills",
    "house-resolutions",
    "walmart-trips",
)


def read_labelled(name):
    """Return a labelled data set, unmodified, and each node's class."""
    directory, opener, suffix = ("benson", open, "") if name in SCHOOLS else ("labelled", gzip.open, ".gz")
    H = hr.read(DATA / directory / f"{name}.txt.gz")
    with opener(DATA / directory / f"{name}.labels.tsv{suffix}", "rt") as file:
        classes = dict(line.rstrip("\n").split("\t") for line in file)
    return H, np.unique([classes[str(node)] for node in H.node_ids.tolist()], return_inverse=True)[1]


def sample_partly_internal(n_nodes, n_clusters, edges, internal_fractions, seed=0):
    """Sample ``edges[k]`` edges of size k: ``internal_fractions[k]`` of them in one cluster, the rest uniformly."""
    rng = np.random.default_rng(seed)
    labels = np.sort(rng.integers(n_clusters, size=n_nodes))
    counts = np.bincount(labels, minlength=n_clusters)
    blocks = []
    for size, count in edges.items():
        edge_clusters = rng.integers(n_clusters, size=(count, 1))
        inside = (np.cumsum(counts) - counts)[edge_clusters] + rng.integers(
            counts[edge_clusters], size=(count, size)
        )
        is_internal = rng.random((count, 1)) < internal_fractions.get(size, 0)
        blocks.append(np.where(is_internal, inside, rng.integers(n_nodes, size=(count, size))).ravel())
    indptr = np.cumsum(np.repeat([0, *edges], [1, *edges.values()]))
    order = rng.permutation(n_nodes)
    H = hr.Hypergraph.from_positions(indptr, order[np.concatenate(blocks)], np.arange(n_nodes))
    return H, labels[np.argsort(order)]


def sample_scaling_test(n_nodes, seed=0):
    """Sample the planted test of Chodrow, Veldt and Benson: only the pairs carry signal."""
    return sample_partly_internal(
        n_nodes, n_nodes // 200, dict.fromkeys((2, 3, 4), 10 * n_nodes // 3), {2: 0.6}, seed
    )


def run_igraph_leiden(H, seed=0, n_iterations=2):
    """Run igraph's Leiden at resolution 1, on the projection that gives each pair of a group 1/(k − 1)."""
    import igraph

    pairs = sparse.triu(hr.transforms.clique_projection(H, weighting="degree")).tocoo()
    graph = igraph.Graph(H.n_nodes, np.column_stack([pairs.row, pairs.col]))
    random.seed(seed)
    partition = graph.community_leiden("modularity", weights=pairs.data.tolist(), n_iterations=n_iterations)
    return np.array(partition.membership)


DISASSORTATIVE_MODELS = {
    "diversity": {"size": 3, "n_clusters": 3, "degree": 18, "share": 0.9},
    "two-groups": {"size": 6, "n_clusters": 3, "degree": 90, "share": 0.7},
    "group-number": {"size": 4, "n_clusters": 4, "degree": 60, "share": None},
}


def sample_disassortative(affinity, n_nodes, seed=0, **changes):
    """Sample a planted model whose edges mix the clusters."""
    size, n_clusters, degree, share = (DISASSORTATIVE_MODELS[affinity] | changes).values()
    edges = {size: n_nodes * degree // size}
    rate_function = (
        (lambda profile: 20 if len(profile) == 3 else 1) if affinity == "group-number" else affinity
    )
    H = hr.generators.planted(
        n_nodes, n_clusters, edges, affinity=rate_function, share=share, random_state=seed
    )
    return H, H.node_attrs["cluster"]
