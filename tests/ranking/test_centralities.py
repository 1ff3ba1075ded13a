from itertools import product

import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_allclose

import hedgerow as hr
from hedgerow import ranking

EIGENVECTORS = [ranking.eigenvector, ranking.h_eigenvector, ranking.z_eigenvector, ranking.node_edge]


def make_random_edges(n_nodes, n_edges, sizes, seed=0):
    rng = np.random.default_rng(seed)
    return [rng.choice(n_nodes, rng.choice(sizes), replace=False).tolist() for _ in range(n_edges)]


def align_scores(scores, ids):
    return [scores.get(each, 0) for each in ids.tolist()]


@pytest.mark.parametrize(("k", "r"), [(4, 5), (5, 30)])
def test_sunflower_ratios(k, r):
    H = hr.Hypergraph.from_edges([[0, *range(1 + i * (k - 1), 1 + (i + 1) * (k - 1))] for i in range(r)])
    clique = 2 * r * (k - 1) / (np.sqrt(k**2 + 4 * (k - 1) * (r - 1)) + k - 2)
    for method, ratio in zip(EIGENVECTORS, [clique, r ** (1 / k), np.sqrt(r)], strict=False):
        scores = method(H)
        assert_allclose(scores[0] / scores[1:], ratio, rtol=1e-6)


@pytest.mark.parametrize("sizes", [[3], [2, 3, 4, 5]])
def test_eigenvectors_agree_with_xgi(xgi, sizes):
    edges = make_random_edges(14, 30, sizes)
    H = hr.Hypergraph.from_edges(edges)
    peer = xgi.Hypergraph(edges)
    peer_methods = (
        xgi.clique_eigenvector_centrality,
        xgi.h_eigenvector_centrality,
        xgi.z_eigenvector_centrality,
    )
    for method, peer_method in zip(EIGENVECTORS, peer_methods, strict=False):
        assert_allclose(method(H), align_scores(peer_method(peer), H.node_ids), atol=1e-5)


def test_tensor_eigenvectors_solve_the_padded_tensor():
    edges = make_random_edges(7, 12, [2, 3, 4])
    weights = np.arange(1.0, 13)
    H = hr.Hypergraph.from_edges(edges, nodes=range(7), edge_weights=weights)
    tensor = np.zeros((7,) * 4)
    for edge, weight in zip(edges, weights, strict=True):
        cells = [cell for cell in product(edge, repeat=4) if set(cell) == set(edge)]
        tensor[tuple(np.transpose(cells))] += weight * len(edge) / len(cells)
    for method, power in [(ranking.h_eigenvector, 3), (ranking.z_eigenvector, 1)]:
        x = method(H)
        values = tensor @ x @ x @ x / x**power
        assert_allclose(values, values[0], rtol=1e-5)


def test_eigenvectors_coincide_on_path_graph():
    H = hr.Hypergraph.from_edges([[i, i + 1] for i in range(59)])
    expected = np.sin(np.pi * np.arange(1, 61) / 61)
    for method in EIGENVECTORS[:3]:
        assert_allclose(method(H), expected / expected.sum(), atol=1e-6)


@pytest.mark.parametrize("method", EIGENVECTORS)
def test_components_are_solved_separately_and_weighted_by_incidences(method):
    component_edges = [make_random_edges(60, 200, [2, 3]), [[100, 101, 102, 103], [103, 104]], [[200, 201]]]
    H = hr.Hypergraph.from_edges(
        [edge for component in component_edges[::-1] for edge in component], nodes=["alone"]
    )
    scores = method(H)
    assert scores[0] == 0
    for component in map(hr.Hypergraph.from_edges, component_edges):
        expected = method(component) * component.n_incidences / H.n_incidences
        assert_allclose(scores[H.node_positions(component.node_ids)], expected, atol=1e-6)


@pytest.mark.parametrize("method", [ranking.h_eigenvector, ranking.z_eigenvector])
def test_tensor_eigenvector_raises_if_edge_is_too_large_to_pad_to(method):
    with pytest.raises(hr.LimitError, match="largest size, 500"):
        method(hr.Hypergraph.from_edges([[0, 1, 2], [2, 3], list(range(500))]))


def test_h_eigenvector_scores_large_edge_in_separate_component():
    scores = ranking.h_eigenvector(hr.Hypergraph.from_edges([["a", "b"], list(range(500))]))
    assert_allclose(scores, 1 / 502)


@pytest.mark.parametrize(
    ("preset", "g", "phi", "psi"),
    [
        ("linear", np.positive, np.positive, np.positive),
        ("log-exp", lambda x: x**0.1, np.log, np.exp),
        ("max", lambda x: x**0.2, lambda x: x**15, lambda x: x ** (1 / 15)),
    ],
)
def test_node_edge_presets_agree_with_xgi(xgi, preset, g, phi, psi):
    edges = make_random_edges(20, 50, [1, 2, 3, 4])
    H = hr.Hypergraph.from_edges(edges)
    nodes, groups = xgi.node_edge_centrality(xgi.Hypergraph(edges), np.positive, g, phi, psi, 2000, 1e-11)
    actual = ranking.node_edge_scores(H, preset=preset)
    assert_allclose(actual.nodes, align_scores(nodes, H.node_ids), atol=1e-7)
    assert_allclose(actual.edges, align_scores(groups, H.edge_ids), atol=1e-7)


def test_pagerank_follows_edge_and_incidence_weights():
    rng = np.random.default_rng(0)
    H = hr.Hypergraph.from_edges(
        make_random_edges(12, 20, [2, 4]), nodes=range(13), edge_weights=rng.random(20)
    )
    H = H.replace(incidence_weights=rng.random(H.n_incidences))
    gamma = H.matrix(H.incidence_weights).toarray()
    steps = ((gamma > 0) * H.edge_weights) @ (gamma / gamma.sum(axis=0)).T
    expected = nx.pagerank(nx.DiGraph(steps), tol=1e-13, max_iter=1000)
    assert_allclose(ranking.pagerank(H), align_scores(expected, H.node_ids), atol=1e-9)


@pytest.mark.parametrize(("s", "edges"), [(1, False), (2, False), (1, True), (2, True)])
def test_s_centralities_agree_with_hypernetx(s, edges):
    import hypernetx as hnx

    groups = [*make_random_edges(25, 30, [2, 3, 6]), [30, 31], [31, 32, 30]]
    H = hr.Hypergraph.from_edges(groups)
    peer = hr.io.to_hypernetx(hr.Hypergraph.from_edges(groups))
    for name in ("betweenness", "closeness", "harmonic"):
        expected = getattr(hnx, f"s_{name}_centrality")(peer, s=s, edges=edges)
        actual = ranking.rank(H, method=f"s-{name}", s=s, edges=edges)
        assert_allclose(actual, align_scores(expected, H.edge_ids if edges else H.node_ids), atol=1e-12)


@pytest.mark.parametrize("method", [ranking.s_betweenness, ranking.s_closeness, ranking.s_harmonic])
def test_sampled_scores_are_close_and_exact_on_small_components(method):
    H = hr.Hypergraph.from_edges([["a", "b"], ["b", "c"], *make_random_edges(400, 500, [2, 3])])
    exact = method(H)
    sampled = method(H, n_sources=150)
    assert_allclose(sampled[:3], exact[:3])
    assert sampled.sum() == pytest.approx(exact.sum(), rel=0.03)
    assert 0.9 < np.corrcoef(exact, sampled)[0, 1] < 1 - 1e-9


def test_betweenness_is_exact_when_path_counts_overflow():
    layers = 700
    H = hr.Hypergraph.from_edges([range(3 * i, 3 * i + 6) for i in range(layers - 1)])
    before = 3 * np.repeat(np.arange(layers), 3)
    expected = before * (H.n_nodes - 3 - before) / 3 * 2 / ((H.n_nodes - 1) * (H.n_nodes - 2))
    assert_allclose(ranking.s_betweenness(H), expected)


@pytest.mark.parametrize("method", ranking.METHODS)
@pytest.mark.parametrize("edges", [[], [[]], [["a"]], [["a", "b"], ["b", "a"], [], ["c"], [1, 2, 3], [3, 4]]])
def test_scores_are_finite_on_degenerate_input(method, edges):
    H = hr.Hypergraph.from_edges(edges, nodes=["alone"] if edges else [])
    for by_edge, count in [(False, H.n_nodes), (True, H.n_edges)]:
        scores = ranking.rank(H, method=method, edges=by_edge)
        assert scores.shape == (count,)
        assert (np.isfinite(scores) & (scores >= 0)).all()


@pytest.mark.parametrize("method", [name for name in ranking.METHODS if name != "directed-pagerank"])
def test_direct_call_warns_once_about_ignored_directions(method, caplog):
    H = hr.Hypergraph.from_edges([[0, 1], [1, 2]])
    ranking.METHODS[method](H.replace(directions=np.array([1, 2, 1, 2])))
    [message] = caplog.messages
    assert message.endswith("ignores the data's directions.")


def test_node_edge_frame_lists_nodes_then_edges():
    frame = ranking.node_edge_scores(hr.Hypergraph.from_edges([["a", "b"]])).to_frame()
    assert frame.rows() == [("node", 0, 0.5), ("node", 1, 0.5), ("edge", 0, 1.0)]
