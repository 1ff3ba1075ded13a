import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from hedgerow import Hypergraph, InputError


def test_counts_and_ids_of_a_hand_worked_case():
    H = Hypergraph.from_edges({"x": ["b", "a", "c"], "y": ["a", "d"], "z": []}, nodes=["lone"])
    assert H.node_ids.tolist() == ["lone", "b", "a", "c", "d"]
    assert H.edge_ids.tolist() == ["x", "y", "z"]
    assert (H.degrees.tolist(), H.sizes.tolist()) == ([0, 1, 2, 1, 1], [3, 2, 0])
    assert H.incidence.toarray().tolist() == [[0, 0, 0], [1, 0, 0], [1, 1, 0], [1, 0, 0], [0, 1, 0]]


ids = st.one_of(st.integers(-3, 8), st.integers(), st.sampled_from(["2", "a", "NA", " "]))


@given(st.lists(st.lists(ids, max_size=5), max_size=8))
def test_edges_round_trip(edges):
    H = Hypergraph.from_edges(edges)
    assert [set(edge) for edge in H.to_edges()] == [set(edge) for edge in edges]
    assert H.node_ids.tolist() == list(dict.fromkeys(node for edge in edges for node in edge))
    assert H.n_incidences == sum(len(set(edge)) for edge in edges)
    assert bool(H.notes) == any(len(set(edge)) < len(edge) for edge in edges)


def test_numpy_ids_are_plain_ids():
    H = Hypergraph.from_edges([np.array([1, 2]), [np.int32(2), np.str_("a")], {3.0}])
    assert H.to_edges() == [[1, 2], [2, "a"], [3]]
    assert {type(node) for node in H.node_ids} == {int, str}


@pytest.mark.parametrize("missing", [None, "", float("nan")])
def test_missing_id_error_names_edge(missing):
    with pytest.raises(InputError, match="Edge 1 has a missing id"):
        Hypergraph.from_edges([["a"], ["b", missing]])


def test_string_edge_raises():
    with pytest.raises(InputError, match="list of its members"):
        Hypergraph.from_edges(["abc"])


def test_from_incidence_keeps_both_counts_and_the_weights():
    B = sparse.coo_array(([1.0, 2.5, 0.0], ([0, 1, 2], [0, 0, 1])), shape=(4, 3))
    H = Hypergraph.from_incidence(B, node_ids="abcd")
    assert H.to_edges() == [["a", "b"], [], []]
    assert (H.n_nodes, H.incidence_weights.tolist()) == (4, [1.0, 2.5])


def test_hypergraph_is_immutable():
    weights = np.array([1.0])
    H = Hypergraph.from_edges([[1, 2]], edge_weights=weights)
    weights[0] = 5
    for copy in (H, pickle.loads(pickle.dumps(H))):
        assert copy.edge_weights.tolist() == [1.0]
        for array in (copy.members, copy.degrees, copy.node_ids, copy.edge_weights):
            with pytest.raises(ValueError, match="read-only"):
                array[0] = 0


def test_column_of_wrong_length_raises():
    with pytest.raises(InputError, match="one value for each edge"):
        Hypergraph.from_edges([[1, 2]], times=[1, 2])


def test_unknown_ids_are_named():
    with pytest.raises(InputError, match="no node called 'x'"):
        Hypergraph.from_edges([["a"]]).node_positions(["a", "x"])


def test_frame_with_colliding_ids_raises():
    with pytest.raises(InputError, match="look the same"):
        Hypergraph.from_edges([[2, "2"]]).node_frame()


def test_the_edges_of_a_networkx_graph_are_pairs():
    import networkx

    assert Hypergraph.from_edges(networkx.path_graph(3).edges).to_edges() == [[0, 1], [1, 2]]
