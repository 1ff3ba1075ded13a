"""The representations of a graph, and the page of a result."""

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse

import hedgerow as hr
from hedgerow.reconstruction import as_pairs, read_pairs, reconstruct

ROWS = [(0, 1), (0, 2), (1, 2), (2, 3), (0, 4), (1, 4), (2, 4)]
GROUPS = [[0, 1, 2, 4], [2, 3]]
COUNTED = [("a", "b", 2), ("a", "c", 1), ("b", "c", 1)]


def reconstruct_edges(graph):
    return [sorted(group) for group in reconstruct(graph).hypergraph.to_edges()]


def list_weighted_pairs(pairs):
    rows = zip(pairs.node_ids[pairs.ends].tolist(), pairs.weights.tolist(), strict=True)
    return sorted((*sorted(ends), weight) for ends, weight in rows)


def test_graph_representations_give_same_edges():
    G = nx.Graph(ROWS)
    matrix = nx.to_scipy_sparse_array(G, nodelist=range(5))
    frames = pd.DataFrame(ROWS), pl.DataFrame(ROWS, schema=["from", "to"], orient="row")
    lists = ROWS, iter(ROWS), np.array(ROWS), np.array(ROWS, dtype=float), G.edges, G.edges(data=True)
    matrices = matrix, sparse.tril(matrix), sparse.csr_matrix(matrix), matrix.toarray()
    for graph in (*lists, *frames, *matrices, G, nx.MultiDiGraph(G), igraph.Graph(ROWS)):
        assert reconstruct_edges(graph) == GROUPS, graph


def test_as_pairs_extracts_weights_from_each_representation():
    G = nx.Graph()
    G.add_weighted_edges_from(COUNTED)
    frame = pd.DataFrame(COUNTED, columns=["source", "target", "weight"])
    mapping = {row[:2]: row[2] for row in COUNTED}
    for graph in (COUNTED, G, G.to_directed(), igraph.Graph.TupleList(COUNTED, weights=True), frame, mapping):
        assert list_weighted_pairs(as_pairs(graph)) == COUNTED


def test_as_pairs_notes_merged_and_dropped_rows():
    pairs = as_pairs([*ROWS, (1, 0), (2, 3), (2, 3), (9, 9)])
    assert (pairs.n_nodes, pairs.n_pairs, pairs.counts) == (6, 7, None)
    for phrase in ("1 self-loop", "two directions of 1 pair", "2 repeated rows", "1 isolated node"):
        assert phrase in " ".join(pairs.notes)
    assert (
        list_weighted_pairs(as_pairs([("a", "b"), ("b", "a"), ("a", "c"), ("b", "c")], count_repeats=True))
        == COUNTED
    )
    assert list_weighted_pairs(as_pairs([("a", "b", 2), ("b", "a", 3), ("a", "c", 0)])) == [("a", "b", 5)]


@pytest.mark.parametrize("invalid_weight", [0.5, -1, np.inf])
def test_non_count_weights_are_ignored_with_note(invalid_weight):
    result = reconstruct([*COUNTED, ("c", "d", invalid_weight)])
    assert (result.method, result.pairs.n_pairs) == ("shortest", 4)
    assert "were not used" in result.pairs.notes[0]


def test_read_pairs_ignores_timestamp_column_and_notes_near_duplicates(tmp_path):
    (tmp_path / "a.txt").write_text("ann bo 1700000000\nAnn cy 1700000060\n")
    pairs = read_pairs(tmp_path / "a.txt")
    assert pairs.counts is None
    assert "('ann', 'Ann')" in " ".join(pairs.notes)


@pytest.mark.parametrize("graph", [[], [(1, 1)], nx.empty_graph(3), sparse.csr_array((0, 0))])
def test_reconstruct_accepts_graph_without_pairs(graph, tmp_path):
    result = reconstruct(graph, uncertainty=True)
    assert (result.bits, result.hypergraph.n_edges, result.has_evidence) == (0, 0, False)
    hr.report.write_reconstruction(result, tmp_path / "a.html")


@pytest.mark.parametrize(
    ("graph", "options", "message"),
    [
        ([(1, 2, 3, 4)], {}, "Pair 0 is"),
        ([(1, 2), (3, None)], {}, "Pair 1 has a missing id"),
        ([(1, 2, "x")], {}, "must be a number"),
        (7, {}, "Expected pairs"),
        (sparse.csr_array((2, 3)), {}, "square"),
        (ROWS, {"method": "best"}, "Unknown method"),
        (ROWS, {"method": "examples"}, "needs examples"),
        (ROWS, {"method": "weights", "uncertainty": True}, "uncertainty=True requires"),
        (ROWS, {"effort": 0}, "effort must be"),
    ],
)
def test_reconstruct_raises_for_invalid_input(graph, options, message):
    with pytest.raises(hr.InputError, match=message):
        reconstruct(graph, **options)


@pytest.mark.parametrize(
    "text",
    [
        "a b 2\na c 1\nb c 1\n",
        "# made by hand\n\na\tb\t2\r\na\tc\t1\r\n# a remark\r\nb\tc\t1\r\n",
        "a b 2\n# a longer remark in the middle\na c\nb c\n",
        "a b {'weight': 2}\na c {'weight': 1}\nb c {}\n",
        "\ufeffSource;Target;Type;Weight\na;b;x;2,0\na;c;x;1\nb;c;x;1\n",
        "Shared papers\n\nwho,with,papers\na,b,2\na,c,1\nb,c,1\nTotal,,4\n",
        ",gene1,gene2,count\n0,a,b,2\n1,a,c,1\n2,b,c,1\n",
        "weight,to,from\n2,a,b\n1,a,c\n1,b,c\n",
    ],
)
def test_read_pairs_accepts_edge_list_dialects(tmp_path, text):
    (tmp_path / "a.txt").write_bytes(text.encode())
    pairs = read_pairs(tmp_path / "a.txt")
    assert (list_weighted_pairs(pairs), pairs.n_nodes) == (COUNTED, 3)


@pytest.mark.parametrize(
    ("text", "nodes", "count"),
    [
        ("ann,bo\ncy,di\n", ["ann", "cy", "bo", "di"], 2),
        ("n1,n2\nn3,n4\n", ["n1", "n3", "n2", "n4"], 2),
        ("Author A,Author B\ncy,di\n", ["cy", "di"], 1),
        ("first second\n1 2\n", [1, 2], 1),
        ("source,target\n", [], 0),
        ("007 7\nNA\n", ["007", "NA", "7"], 1),
        ("# nodes 4 edges 1\n0 2\n", [0, 2, 1, 3], 1),
    ],
)
def test_read_pairs_detects_header_and_isolated_nodes(tmp_path, text, nodes, count):
    (tmp_path / "a.txt").write_text(text)
    pairs = read_pairs(tmp_path / "a.txt")
    assert (pairs.node_ids.tolist(), pairs.n_pairs) == (nodes, count)


@pytest.mark.parametrize("graph", [nx.path_graph(300), nx.complete_graph(130), nx.caveman_graph(50, 4)])
def test_a_large_graph_is_drawn_in_part(graph, tmp_path):
    hr.report.write_reconstruction(reconstruct(graph, effort=0.01), tmp_path / "a.html")
    assert "Shown: 120 nodes" in (tmp_path / "a.html").read_text()


def test_large_counts_are_used_unless_an_unnamed_column_holds_years(tmp_path):
    assert as_pairs([("a", "b", 1000), ("b", "c", 5000)]).counts.tolist() == [1000, 5000]
    path = tmp_path / "a.csv"
    path.write_text("a,b,1000\nb,c,5000\n")
    assert read_pairs(path).counts.tolist() == [1000, 5000]
    path.write_text("source,target,weight\na,b,1999\nb,c,2004\n")
    assert read_pairs(path).counts.tolist() == [1999, 2004]
    path.write_text("a,b,1999\nb,c,2004\n")
    assert read_pairs(path).counts is None
    assert "weight='3'" in read_pairs(path).notes[0]
    assert read_pairs(path, weight="3").counts.tolist() == [1999, 2004]
