import sys

import pytest

import hedgerow as hr

pytestmark = pytest.mark.usefixtures("torch_geometric")

DROPPED = {
    "xgi": {"incidence_weights": None, "incidence_attrs": {}},
    "networkx": {},
    "igraph": {},
    "hypernetx": {"metadata": {}},
    "hypergraphx": {"incidence_weights": None, "incidence_attrs": {}},
    "torch_geometric": {name: {} for name in ("node_attrs", "edge_attrs", "incidence_attrs", "metadata")}
    | {"times": None, "directions": None, "kind": "undirected"},
}


@pytest.mark.parametrize("is_directed", [False, True])
@pytest.mark.parametrize("library", DROPPED)
def test_library_conversions_round_trip(full_hypergraph, to_plain_values, caplog, library, is_directed):
    H = (
        full_hypergraph.replace(directions=[1, 2, 3, 1, 2, 2, 1], kind="directed")
        if is_directed
        else full_hypergraph
    )
    back = getattr(hr.io, f"from_{library}")(getattr(hr.io, f"to_{library}")(H))
    expected = H.replace(**DROPPED[library])
    if library == "hypernetx":
        expected = hr.transforms.clean(expected, min_size=1, repeats="keep")
    if library == "hypergraphx":
        expected = hr.transforms.clean(expected, min_size=1, isolated=True)
    assert to_plain_values(back) == to_plain_values(expected)
    assert ("does not keep" in caplog.text) == bool(DROPPED[library])


def test_the_other_libraries_see_the_same_groups():
    H = hr.Hypergraph.from_edges([[0, 1, 2], [2, 3], [3, 0], [1]])
    groups = list(map(set, H.to_edges()))
    assert hr.io.to_xgi(H).edges.members() == groups
    assert list(map(set, hr.io.to_hypernetx(H).incidence_dict.values())) == groups
    assert list(map(set, hr.io.to_hypergraphx(H).get_edges())) == groups
    assert [set(hr.io.to_networkx(H)["edge", edge]) for edge in range(4)] == groups
    assert hr.io.to_igraph(H).get_biadjacency()[0] == H.incidence.toarray().tolist()
    assert hr.io.to_torch_geometric(H).edge_index.tolist() == [H.members.tolist(), H.owners.tolist()]


def test_conversions_accept_natively_built_objects():
    import hypergraphx
    import hypernetx
    import networkx
    import xgi

    groups = [[1, 2, 3], [3, 4]]
    assert hr.io.from_xgi(xgi.Hypergraph(groups)).to_edges() == groups
    assert hr.io.from_networkx(xgi.to_bipartite_graph(xgi.Hypergraph(groups))).sizes.tolist() == [3, 2]
    assert hr.io.from_networkx(networkx.path_graph(3)).to_edges() == [[0, 1], [1, 2]]
    # With pandas 3, HyperNetX builds from a dict only if this column is named.
    peer = hypernetx.Hypergraph({"a": [1, 2, 3], "b": [3, 4]}, misc_cell_properties_col="properties")
    H = hr.io.from_hypernetx(peer)
    assert (H.to_edges(), H.edge_weights) == (groups, None)
    H = hr.io.from_hypergraphx(hypergraphx.TemporalHypergraph([(5, (1, 2, 3)), (7, (3, 4))]))
    assert (H.to_edges(), H.times.tolist()) == (groups, [5, 7])


@pytest.mark.parametrize("to_frame", [hr.io.to_pandas, hr.io.to_polars])
def test_frame_conversions_round_trip(full_hypergraph, to_plain_values, to_frame):
    H = hr.transforms.clean(full_hypergraph, repeats="keep").replace(metadata={})
    assert to_plain_values(hr.Hypergraph.from_frame(to_frame(H))) == to_plain_values(H)
    mixed = hr.Hypergraph.from_edges([[2, "2"], [2]])
    for shape in ("memberships", "groups"):
        assert hr.Hypergraph.from_frame(to_frame(mixed, shape=shape)).to_edges() == mixed.to_edges()


def test_a_missing_library_gives_the_install_command(monkeypatch, full_hypergraph):
    monkeypatch.setitem(sys.modules, "xgi", None)
    with pytest.raises(hr.MissingExtraError, match="pip install xgi"):
        hr.io.to_xgi(full_hypergraph)
