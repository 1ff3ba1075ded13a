import pickle

import numpy as np
import pytest

import hedgerow as hr


@pytest.fixture
def H():
    return hr.Hypergraph.from_edges(
        {"x": [7, 0, 3], "y": [3, 5], "z": [9]},
        nodes=[7, 8],
        times=[3, 1, 2],
        edge_weights=[2, np.nan, 1],
        node_attrs={"team": {7: "red", 3: "red", 5: "blue"}},
    )


def test_nodes_are_looked_up_by_id_not_index(H):
    assert (len(H.nodes), list(H.nodes), 8 in H.nodes, 1 in H.nodes) == (6, [7, 8, 0, 3, 5, 9], True, False)
    node = H.nodes[3]
    assert (node.id, node.index, node.degree, node.edges, node.neighbors) == (3, 3, 2, ["x", "y"], [7, 0, 5])
    assert (H.nodes[0].index, H.nodes[8].neighbors, node.attrs, node.weight) == (2, [], {"team": "red"}, 1)
    with pytest.raises(KeyError, match="no node 1"):
        H.nodes[1]
    assert H.nodes.get(1) is None


def test_edges_are_looked_up_by_id(H):
    edge = H.edges["x"]
    assert (edge.members, edge.size, edge.weight, edge.time, edge.neighbors) == ([7, 0, 3], 3, 2, 3, ["y"])
    assert (H.edges["y"].weight, edge.tail) == (1, [])
    directed = hr.Hypergraph.from_edges([(["a", "b"], ["b", "c"])], kind="directed")
    assert (directed.edges[0].tail, directed.edges[0].head) == (["a", "b"], ["b", "c"])


def test_filters_compose_and_give_frames(H):
    red = H.nodes.filter(team="red")
    assert list(red.filter(degree=lambda degree: degree > 1)) == [3]
    assert 5 not in red
    assert list(H.edges.filter(lambda edge: 3 in edge.members, size=range(3))) == ["y"]
    assert list(H.nodes.filter(team="green").filter(lambda node: True)) == []
    assert red.to_frame().rows(named=True)[1] == {"node": 3, "degree": 2, "team": "red"}
    with pytest.raises(hr.InputError, match="no column 'age'"):
        H.nodes.filter(age=3)


def test_views_agree_with_xgi(xgi):
    H = hr.example()
    peer = hr.io.to_xgi(H)
    for node_id, node in H.nodes.items():
        assert (set(node.neighbors), set(node.edges)) == (
            peer.nodes.neighbors(node_id),
            peer.nodes.memberships(node_id),
        )
    nodes = H.nodes.filter(degree=lambda degree: degree > 20)
    assert set(hr.transforms.induce_subhypergraph(H, nodes).edges) == set(
        xgi.subhypergraph(peer, nodes=nodes).edges
    )


def test_equality_is_by_value(H):
    assert pickle.loads(pickle.dumps(H)) == H == H.replace(notes=("read",))
    assert len({H, H.replace()}) == 1
    changes = [
        {"times": None},
        {"edge_weights": [2, 1, 1]},
        {"node_attrs": {}},
        {"edge_ids": ["a", "b", "c"]},
    ]
    assert [H.replace(**change) == H for change in changes] == [False] * 4
    assert H.to_edges() != H
    assert H.nodes == H.replace().nodes != H.nodes.filter(team="red")


def test_builder_gives_same_hypergraph_as_from_edges():
    builder = hr.HypergraphBuilder().add_node("c", age=3)
    members = ["a", "b"]
    builder.add_edge(members, weight=2, time=1)
    members[0] = "c"
    builder.add_edge(members, id="last", time=2, room="x")
    expected = hr.Hypergraph.from_edges(
        {0: ["a", "b"], "last": ["c", "b"]},
        nodes=["c"],
        edge_weights={0: 2},
        times=[1, 2],
        node_attrs={"age": {"c": 3}},
        edge_attrs={"room": [None, "x"]},
    )
    assert builder.build() == expected
    with pytest.raises(hr.InputError, match="already an edge"):
        builder.add_edge([], id=0)
    assert hr.HypergraphBuilder(directed=True).add_edge(([1], [2, 3])).build().edges[0].head == [2, 3]


@pytest.mark.parametrize("build_operator", [hr.operators.clique, hr.operators.zhou, hr.operators.walk])
def test_operator_converts_to_equal_sparse_matrix(H, build_operator):
    operator = build_operator(H)
    assert operator.to_sparse().toarray() == pytest.approx(operator @ np.eye(H.n_nodes))
