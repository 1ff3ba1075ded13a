from itertools import combinations

import networkx as nx
import numpy as np
import pytest
import xgi
from hypothesis import given
from hypothesis import strategies as st

import hedgerow as hr
from hedgerow import measures
from hedgerow.measures import Estimate, triads

edge_lists = st.lists(st.sets(st.integers(0, 14), max_size=5), max_size=14)


def build_projection(H):
    graph = nx.empty_graph(H.node_ids.tolist())
    graph.add_edges_from(pair for edge in H.to_edges() for pair in combinations(edge, 2))
    return graph


@given(edge_lists)
def test_graph_measures_agree_with_networkx(edges):
    H = hr.Hypergraph.from_edges(edges, nodes=["lone"])
    graph = build_projection(H)
    assert measures.clustering(H).tolist() == pytest.approx(list(nx.clustering(graph).values()))
    assert measures.neighbour_counts(H).tolist() == [degree for _, degree in graph.degree]
    assert measures.components(H).max() + 1 == nx.number_connected_components(graph)
    assert measures.diameter(H) == nx.diameter(graph.subgraph(max(nx.connected_components(graph), key=len)))
    lengths = [d for _, row in nx.shortest_path_length(graph) for d in row.values()]
    assert measures.distance_histogram(H).tolist() == (np.bincount(lengths)[1:] / 2).tolist()


@given(edge_lists)
def test_overlaps_agree_with_enumeration(edges):
    H = hr.Hypergraph.from_edges(edges)
    assert measures.line_edges(H) == sum(bool(a & b) for a, b in combinations(edges, 2))
    assert measures.hyperwedges(H) == sum(bool(a & b and a - b and b - a) for a, b in combinations(edges, 2))
    assert measures.closed_triangles(H) == len({t for edge in edges for t in combinations(sorted(edge), 3)})
    nested = [any(a < b for b in edges) for a in edges if len(a) > 1]
    assert measures.nestedness(H) == pytest.approx(np.mean(nested) if nested else 0)


@pytest.mark.parametrize("core", [0, 1, 70, 10_000])
def test_triangle_counts_are_independent_of_core_size(monkeypatch, core):
    monkeypatch.setattr(triads, "_CORE_SIZES", (core,))
    H = hr.example()
    assert measures.triangles(H).tolist() == list(nx.triangles(build_projection(H)).values())


def test_clustering_agrees_with_xgi():
    H = hr.example()
    expected = xgi.clustering_coefficient(xgi.Hypergraph(H.to_edges()))
    assert measures.clustering(H).tolist() == pytest.approx([expected[node] for node in H.node_ids])


def test_search_reaches_end_of_long_path():
    H = hr.Hypergraph.from_edges([[i, i + 1] for i in range(700)])
    assert (measures.diameter(H), measures.portrait(H).max_distance) == (700, 699)


@pytest.mark.parametrize(
    "measure",
    [
        measures.clique_edges,
        measures.line_edges,
        measures.closed_triangles,
        measures.hypertrans,
        measures.repeated_pairs,
        measures.egonet_overlapness,
        measures.effective_diameter,
        lambda H, **budget: measures.closure(H, **budget).clustering,
        lambda H, **budget: measures.closure(H, **budget).triangles,
    ],
)
def test_measure_over_budget_is_close_estimate(measure):
    rng = np.random.default_rng(0)
    H = hr.Hypergraph.from_edges(
        [(rng.integers(3000) + rng.choice(20, 4, replace=False)).tolist() for _ in range(9000)]
    )
    exact = measure(H)
    estimate = measure(H, budget=2e5)
    assert (isinstance(exact, Estimate), isinstance(estimate, Estimate)) == (False, True)
    assert estimate == pytest.approx(exact, rel=0.25)


def test_against_chance_distinguishes_structure_from_noise():
    rng = np.random.default_rng(0)
    blocks = [(10 * rng.integers(30) + rng.choice(10, 3, replace=False)).tolist() for _ in range(600)]
    H = hr.Hypergraph.from_edges(blocks)
    contrasts = measures.against_chance(H, random_state=0)
    assert [contrasts[name].verdict for name in ("clustering", "repeated_pairs", "largest_component")] == [
        "more",
        "more",
        "less",
    ]
    noise = measures.against_chance(hr.generators.shuffle(H, random_state=1), random_state=0)
    assert {contrast.verdict for contrast in noise.values()} == {"same"}
    assert contrasts == measures.against_chance(H, random_state=0, n_jobs=1)


@pytest.mark.parametrize("measure", [measures.signature, measures.against_chance, measures.clustering])
def test_measure_warns_once_about_ignored_weights(measure, caplog):
    measure(hr.Hypergraph.from_edges([[1, 2, 3], [3, 4]], edge_weights=[1, 5]))
    assert caplog.messages == [f"{measure.__name__} ignores the data's edge weights."]


def test_results_convert_to_frames():
    H = hr.Hypergraph.from_edges([[1, 2], [2, 3], [1, 3]])
    assert measures.closure(H).to_frame().rows() == [(1.0, 1, 1.0)]
    assert measures.portrait(H).to_frame().rows() == [(2, 2, 0, 1, 3), (2, 2, 1, 2, 3)]
    assert measures.portrait(H).to_dict()["counts"] == [3, 3]
    assert measures.signature(H).to_frame()["value"].to_list()[:3] == [2, 2, 0]


def test_periods_span_whole_float_range():
    times = np.array([-1e308, *range(60), 1e308])
    activity = measures.count_edges_by_period(
        hr.Hypergraph.from_edges([[0, i + 1] for i in range(62)], times=times)
    )
    assert activity.start[0] == -1e308
    assert np.isfinite(activity.start).all()
    assert activity.edges[activity.edges > 0].tolist() == [1, 60, 1]
    assert not activity.duplicates.any()
