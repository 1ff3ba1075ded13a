import datetime

import networkx as nx
import numpy as np
import pytest

import hedgerow as hr
from hedgerow import measures


def build_random_hypergraph(seed, node_count=70, edge_count=90):
    rng = np.random.default_rng(seed)
    edges = [rng.choice(node_count, rng.integers(1, 6), replace=False) for _ in range(edge_count)]
    return hr.Hypergraph.from_edges(edges, nodes=range(node_count))


def build_directed_hypergraph(seed, node_count=12):
    rng = np.random.default_rng(seed)
    sets = (rng.choice(node_count, rng.integers(2, 5), replace=False).tolist() for _ in range(40))
    edges = {(tuple(sorted(nodes[::2])), tuple(sorted(nodes[1::2]))) for nodes in sets}
    return hr.Hypergraph.from_edges(sorted(edges), nodes=range(node_count), kind="directed")


def test_distances_agree_with_xgi(xgi):
    H = build_random_hypergraph(0, edge_count=45)
    expected = [[row[node] for node in H.nodes] for _, row in xgi.shortest_path_length(hr.io.to_xgi(H))]
    assert np.isinf(expected).any()
    assert measures.compute_distances(H).tolist() == expected
    assert measures.compute_distances(H, 69).tolist() == expected[69]


@pytest.mark.parametrize("s", [1, 2])
def test_s_paths_agree_with_hypernetx(s):
    H = build_random_hypergraph(1, node_count=16, edge_count=24)
    peer = hr.io.to_hypernetx(H)
    distances = measures.compute_distances(H, s=s)
    labels = measures.find_s_components(H, s=s)
    expected = {frozenset(nodes) for nodes in peer.s_connected_components(s=s, edges=False) if len(nodes) > 1}
    assert {
        frozenset(np.flatnonzero(labels == label)) for label in labels if (labels == label).sum() > 1
    } == expected
    source, *targets = np.flatnonzero(labels == 0).tolist()
    assert distances[source, targets].tolist() == [peer.distance(source, target, s=s) for target in targets]
    assert measures.compute_eccentricities(H, s=s)[source] == distances[source, targets].max()
    for target in targets:
        path = measures.find_shortest_path(H, source, target, s=s)
        assert (path[0], path[-1], len(path) - 1) == (source, target, distances[source, target])
        assert (distances[path[:-1], path[1:]] == 1).all()


def test_directed_measures_agree_with_networkx():
    H = hr.transforms.take_edges(build_directed_hypergraph(0), np.arange(0, 30, 3))
    graph = nx.DiGraph()
    graph.add_nodes_from(H.nodes)
    for edge in H.edges.values():
        for source in edge.tail:
            for target in edge.head:
                weight = graph.get_edge_data(source, target, {"weight": 0})["weight"]
                graph.add_edge(source, target, weight=weight + 1 / len(edge.head))
    expected = nx.floyd_warshall_numpy(graph, weight=None)
    assert measures.compute_distances(H, directed=True).tolist() == expected.tolist()
    for target in H.nodes:
        path = measures.find_shortest_path(H, 0, target, directed=True)
        assert nx.is_path(graph, path)
        assert (len(path) - 1 if path else np.inf) == expected[0, target]
    assert measures.find_reachable_nodes(H, [0]).tolist() == np.isfinite(expected[0]).tolist()
    pagerank = nx.pagerank(graph, tol=1e-13, max_iter=1000)
    assert hr.ranking.compute_directed_pagerank(H) == pytest.approx(list(pagerank.values()))


def test_whole_tail_reachability_needs_every_reactant():
    H = hr.Hypergraph.from_edges(
        [(["a", "b"], ["c"]), (["c"], ["d"]), ([], ["b"]), (["d", "e"], ["f"])], kind="directed"
    )
    assert "".join(H.node_ids[measures.find_reachable_nodes(H, ["a"], require_whole_tail=True)]) == "abcd"


@pytest.mark.parametrize("criterion", ["exact", "strong", "weak"])
def test_reciprocity_agrees_with_hypergraphx(criterion):
    from hypergraphx import DirectedHypergraph
    from hypergraphx.measures.directed import reciprocity

    H = build_directed_hypergraph(1, node_count=7)
    peer = DirectedHypergraph([(tuple(edge.tail), tuple(edge.head)) for edge in H.edges.values()])
    is_reciprocated = measures.find_reciprocated_edges(H, criterion=criterion)
    expected = getattr(reciprocity, f"{criterion}_reciprocity")(peer, 4)
    assert is_reciprocated.sum() > 0
    assert {size: is_reciprocated[H.sizes == size].mean() for size in expected} == pytest.approx(expected)


def test_directed_shuffle_keeps_degrees_of_both_sides(xgi):
    H = build_directed_hypergraph(2)
    shuffled = hr.generators.shuffle_directed(H, random_state=0)
    peer = hr.io.to_xgi(H)
    assert shuffled.to_edges() != H.to_edges()
    assert measures.compute_in_degrees(shuffled).tolist() == peer.nodes.in_degree.aslist()
    assert measures.compute_out_degrees(shuffled).tolist() == peer.nodes.out_degree.aslist()
    assert [len(edge.tail) for edge in shuffled.edges.values()] == peer.edges.tail_size.aslist()


def test_arrival_times_respect_order_and_simultaneity():
    days = np.array(["2020-01-02", "2020-01-02", "2020-01-03", "2020-01-01", "NaT"], "datetime64[D]")
    H = hr.Hypergraph.from_edges(map(list, ["ab", "bc", "bd", "de", "ae"]), times=days)
    assert measures.compute_arrival_times(H, "a").astype(str).tolist() == [
        "2020-01-02",
        "2020-01-02",
        "NaT",
        "2020-01-03",
        "NaT",
    ]
    assert np.isnat(measures.compute_arrival_times(H, "a", start="2020-01-03")).all()
    assert [snapshot.n_edges for _, snapshot in measures.iter_snapshots(H)] == [1, 2, 1]
    windows = measures.iter_snapshots(H, datetime.timedelta(days=2), step=np.timedelta64(1, "D"))
    assert [snapshot.n_edges for _, snapshot in windows] == [3, 3, 1]
    with pytest.raises(hr.InputError, match="width must be a timedelta"):
        next(measures.iter_snapshots(H, 2))
