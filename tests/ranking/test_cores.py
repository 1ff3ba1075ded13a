import networkx as nx
import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import hedgerow as hr
from hedgerow import ranking

EDGES = st.lists(st.frozensets(st.integers(0, 8), max_size=7), max_size=25)


def compute_naive_core(edges, k, s=None):
    nodes = set(range(9))
    while True:
        inside = [e for e in edges if e and e <= nodes]
        if s:
            inside = list({e & nodes for e in edges if len(e & nodes) >= s})
        kept = {node for node in nodes if sum(node in e for e in inside) >= k}
        if kept == nodes:
            return nodes, sorted(map(sorted, inside))
        nodes = kept


def compute_naive_numbers(edges, s=None):
    cores = [compute_naive_core(edges, k, s)[0] for k in range(1, len(edges) + 1)]
    return np.array([sum(node in core for core in cores) for node in range(9)])


@given(EDGES, st.integers(1, 4), st.integers(1, 4))
def test_cores_equal_naive_peeling(edges, k, s):
    H = hr.Hypergraph.from_edges(edges, nodes=range(9))
    assert ranking.core_numbers(H).tolist() == compute_naive_numbers(edges).tolist()
    assert ranking.hypercore_numbers(H, s=s).tolist() == compute_naive_numbers(edges, s).tolist()
    for core, size in [(hr.transforms.k_core(H, k), None), (hr.transforms.hyper_core(H, k, s=s), s)]:
        assert (set(core.node_ids.tolist()), sorted(core.to_edges())) == compute_naive_core(edges, k, size)


@given(EDGES)
def test_coreness_sums_over_every_size(edges):
    H = hr.Hypergraph.from_edges(edges, nodes=range(9))
    depths = np.array([compute_naive_numbers(edges, s) for s in range(2, 8)])
    depths = depths / np.maximum(depths.max(axis=1, keepdims=True), 1)
    counts = np.bincount([len(e) for e in set(edges)], minlength=8)[2:]
    assert_allclose(ranking.hypercoreness(H), depths.sum(axis=0))
    assert_allclose(ranking.hypercoreness(H, weighting="frequency"), counts @ depths / max(counts.sum(), 1))


def test_core_numbers_match_networkx_on_graph():
    graph = nx.gnm_random_graph(200, 700, seed=0)
    H = hr.Hypergraph.from_edges(list(graph.edges), nodes=graph)
    expected = nx.core_number(graph)
    assert (
        ranking.core_numbers(H).tolist()
        == ranking.hypercore_numbers(H).tolist()
        == [expected[v] for v in graph]
    )


def test_core_periphery_is_stationary_and_finds_a_planted_hitting_set():
    rng = np.random.default_rng(0)
    edges = [[rng.integers(8), *(8 + rng.choice(100, 3, replace=False))] for _ in range(200)]
    H = hr.Hypergraph.from_edges(edges, nodes=range(108))
    x = ranking.core_periphery(H)
    B = H.incidence
    assert set(np.argsort(-x)[:8]) == set(range(8))
    gradient = x**9 * (B @ ((B.T @ x**10) ** -0.9 / H.sizes))
    assert_allclose(gradient, (gradient @ x) * x**10, rtol=1e-5)
