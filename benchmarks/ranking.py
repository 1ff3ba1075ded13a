"""Ranking.

Centralities and cores beside XGI and HyperNetX, each on a hypergraph that is already built. "Difference" is the
largest difference between the two sets of scores, over the largest score. Seconds are wall-clock.
"""

import warnings
from functools import partial

import numpy as np
from scipy.sparse.linalg import LinearOperator, cg

import hedgerow as hr
from benchmarks.harness import DATA, skewed, timed, uniform_edges
from hedgerow import ranking


def read_largest_component(name, **limits):
    H = hr.read(DATA / "benson" / f"{name}.txt.gz")
    return hr.transforms.largest_component(hr.transforms.filter_edges(H, **limits))


def compare_with_peer(method, data, H, function, peer_function):
    function(hr.example())
    # A copy has none of the arrays that an earlier call built.
    seconds, scores = timed(lambda: function(H.replace()), repeats=3)
    with warnings.catch_warnings(action="ignore"):
        peer_seconds, expected = timed(peer_function)
    expected = np.array([expected[node] for node in H.node_ids.tolist()])
    return {
        "method": method,
        "data": data,
        "seconds": seconds,
        "peer's seconds": peer_seconds,
        "times faster": peer_seconds / seconds,
        "difference": float(f"{np.abs(scores - expected).max() / scores.max():.1g}"),
    }


def beside_xgi():
    """Eigenvectors, beside XGI.

    On largest components. XGI's tensor methods take too long on all of email-Eu, so they get parts of it or of
    email-Enron. Its node-edge iteration is allowed the steps that it needs to converge.
    """
    import xgi

    def node_edge(peer, g=np.positive, phi=np.positive, psi=np.positive):
        return xgi.node_edge_centrality(peer, np.positive, g, phi, psi, max_iter=5000)[0]

    maximum = partial(node_edge, g=lambda x: x**0.2, phi=lambda x: x**15, psi=lambda x: x ** (1 / 15))
    million = hr.transforms.largest_component(hr.Hypergraph.from_edges(uniform_edges()))
    email = read_largest_component("email-Eu")
    cases = [
        (
            "eigenvector",
            "a million incidences",
            million,
            ranking.eigenvector,
            xgi.clique_eigenvector_centrality,
        ),
        ("eigenvector", "email-Eu", email, ranking.eigenvector, xgi.clique_eigenvector_centrality),
        ("node-edge, linear", "email-Eu", email, ranking.node_edge, node_edge),
        ("node-edge, max", "email-Eu", email, partial(ranking.node_edge, preset="max"), maximum),
        (
            "h-eigenvector",
            "email-Eu, size 4",
            read_largest_component("email-Eu", min_size=4, max_size=4),
            ranking.h_eigenvector,
            xgi.uniform_h_eigenvector_centrality,
        ),
        (
            "h-eigenvector",
            "email-Enron, sizes to 5",
            read_largest_component("email-Enron", min_size=2, max_size=5),
            ranking.h_eigenvector,
            xgi.h_eigenvector_centrality,
        ),
        (
            "z-eigenvector",
            "email-Enron, sizes to 5",
            read_largest_component("email-Enron", min_size=2, max_size=5),
            ranking.z_eigenvector,
            xgi.z_eigenvector_centrality,
        ),
    ]
    for method, data, H, function, peer_function in cases:
        yield compare_with_peer(
            method, data, H, function, partial(peer_function, xgi.Hypergraph(H.to_edges()))
        )


def beside_hypernetx():
    """s-centralities of nodes, beside HyperNetX.

    On the largest component of email-Eu, at s = 1.
    """
    import hypernetx as hnx

    H = read_largest_component("email-Eu")
    for name in ("betweenness", "closeness", "harmonic"):
        peer = hr.io.to_hypernetx(H)
        peer_function = partial(getattr(hnx, f"s_{name}_centrality"), peer, edges=False)
        yield compare_with_peer(f"s-{name}", "email-Eu", H, ranking.METHODS[f"s-{name}"], peer_function)


def solve_pagerank_in_scipy(H, damping=0.85):
    """Conjugate gradients on the symmetrized walk, for a hypergraph without weights or isolated nodes."""
    roots = np.sqrt(H.degrees)
    factor = H.matrix(1 / (roots[H.members] * np.sqrt(H.sizes)[H.owners]))
    system = LinearOperator((H.n_nodes,) * 2, lambda x: x - damping * (factor @ (factor.T @ x)), dtype=float)
    scores = roots * cg(system, 1 / roots, rtol=1e-10)[0]
    return dict(zip(H.node_ids.tolist(), scores / scores.sum(), strict=True))


def beside_scipy():
    """PageRank, beside conjugate gradients in SciPy.

    Both solve to a tolerance of 10⁻¹⁰, on an AMD EPYC.
    """
    cases = {
        "walmart-trips": hr.read(DATA / "labelled" / "walmart-trips.txt.gz"),
        "a million incidences": hr.Hypergraph.from_edges(uniform_edges()),
        "a million, with hubs": skewed(1_000_000, hubs=True),
    }
    for data, H in cases.items():
        yield compare_with_peer(
            "pagerank", data, H, ranking.pagerank, lambda H=H: solve_pagerank_in_scipy(H.replace())
        )


TABLES = [beside_scipy, beside_xgi, beside_hypernetx]
