import numpy as np
import pytest

import hedgerow as hr
from hedgerow import Hypergraph, InputError, LimitError
from hedgerow import transforms as tf


@pytest.fixture
def H():
    return Hypergraph.from_edges(
        {"p": ["a", "b", "c"], "q": ["c", "d"], "r": ["b", "a", "c"], "s": ["e"], "t": []},
        edge_weights=[1, 2, 3, 4, 5],
        incidence_weights=np.arange(9.0),
        times=["2020-01-01", "2020-02-01", "2020-03-01", "2020-04-01", "2020-05-01"],
        edge_attrs={"shop": ["x", "y", None, "x", "y"]},
        node_attrs={"age": [1, 2, 3, 4, 5]},
    )


def test_removing_nodes_shrinks_edges_and_keeps_their_values(H):
    rest = tf.remove_nodes(H, ["c", "e"])
    assert dict(zip(rest.edge_ids, rest.to_edges(), strict=True)) == {
        "p": ["a", "b"],
        "q": ["d"],
        "r": ["a", "b"],
        "t": [],
    }
    assert rest.incidence_weights.tolist() == [0, 1, 4, 6, 5]
    assert (rest.edge_weights.tolist(), rest.node_attrs["age"].tolist()) == ([1, 2, 3, 5], [1, 2, 4])


def test_removing_edges_keeps_the_nodes(H):
    rest = tf.remove_edges(H, ["q", "s"])
    assert (rest.edge_ids.tolist(), rest.degrees.tolist()) == (["p", "r", "t"], [2, 2, 2, 0, 0])


def test_added_edges_and_nodes_get_missing_values(H):
    more = tf.add_nodes(tf.add_edges(H, [["f", "a"]], times=["2021-01-01"]), ["g", "a"])
    assert (more.to_edges()[-1], more.edge_ids[-1], more.node_ids[-2:].tolist()) == (
        ["a", "f"],
        0,
        ["f", "g"],
    )
    assert np.isnan(more.edge_weights[-1])
    assert more.node_attrs["age"].tolist() == [1, 2, 3, 4, 5, None, None]
    assert more.times[-1] == np.datetime64("2021-01-01")
    with pytest.raises(InputError, match="repeated: 'p'"):
        tf.add_edges(H, {"p": ["a"]}, times=["2021-01-01"])
    with pytest.raises(InputError, match="all edges have a time"):
        tf.add_edges(H, [["a"]])


@pytest.mark.parametrize(
    ("options", "kept"),
    [
        ({"min_size": 1, "max_size": 2}, "qs"),
        ({"start": "2020-02-01", "end": "2020-04-01"}, "qr"),
        ({"where": {"shop": "x"}}, "ps"),
        ({"where": {"shop": ["x", "y"]}, "min_size": 2}, "pq"),
        ({"where": {"shop": lambda shop: shop > "x"}}, "qt"),
    ],
)
def test_filters_select_by_size_degree_time_and_attribute(H, options, kept):
    assert "".join(tf.filter_edges(H, **options).edge_ids) == kept


def test_clean_merges_repeats_into_weights(H):
    tidy = tf.clean(H)
    assert (tidy.edge_ids.tolist(), tidy.edge_weights.tolist(), tidy.n_nodes) == (["p", "q"], [4, 2], 4)


def test_opposite_directions_are_not_duplicates():
    H = Hypergraph.from_edges([[1, 2], [1, 2], [2, 1]], directions=[1, 2, 2, 1, 2, 1])
    assert tf.merge_repeats(H).edge_weights.tolist() == [2, 1]


def test_largest_component(H):
    assert tf.largest_component(H).edge_ids.tolist() == ["p", "q", "r"]


def test_the_dual_of_the_dual_is_the_hypergraph(H):
    dual = tf.dual(H)
    assert dual.to_edges() == [["p", "r"], ["p", "r"], ["p", "q", "r"], ["q"], ["s"]]
    back = tf.dual(dual)
    assert back.to_edges() == H.to_edges()
    assert np.array_equal(back.incidence_weights, H.incidence_weights)
    assert np.array_equal(back.edge_weights, H.edge_weights)


def test_projection_and_line_graph_by_hand(H):
    assert tf.clique_projection(H).toarray()[2].tolist() == [4, 4, 0, 2, 0]
    assert tf.clique_projection(H, weighting="degree").toarray()[2].tolist() == [2, 2, 0, 2, 0]
    assert tf.line_graph(H).toarray()[0].tolist() == [0, 1, 3, 0, 0]
    assert tf.line_graph(H, s=2).nnz == 2


def test_oversized_projection_raises_before_allocation():
    H = Hypergraph.from_edges([list(range(100_000))])
    with pytest.raises(LimitError, match="max_size"):
        tf.clique_projection(H)
    with pytest.raises(LimitError, match="max_degree"):
        tf.line_graph(tf.dual(H))


def test_operators_equal_their_dense_definitions(H):
    B = H.incidence.toarray()
    w = H.edge_weights
    identity = np.eye(H.n_nodes)
    degrees = B @ w
    sizes = np.maximum(H.sizes, 1)
    clique = B * w @ B.T
    assert np.allclose(hr.operators.clique(H) @ identity, clique - np.diag(degrees))
    assert np.allclose(hr.operators.banerjee(H) @ np.ones(5), [4, 4, 6, 2, 0])
    assert np.allclose(
        hr.operators.zhou(H) @ identity, B * (w / sizes) @ B.T / np.sqrt(np.outer(degrees, degrees))
    )
    gamma = H.matrix(H.incidence_weights).toarray()
    walk = (B * w / degrees[:, None]) @ (gamma / np.maximum(gamma.sum(axis=0), 1)).T
    assert np.allclose(hr.operators.walk(H) @ identity, walk)
    assert np.allclose(hr.operators.walk(H).T @ identity, walk.T)


def test_negative_weight_error_names_edge(H):
    with pytest.raises(InputError, match="Edge 'q' has the weight -2"):
        hr.operators.zhou(H.replace(edge_weights=[1, -2, 1, 1, 1]))
