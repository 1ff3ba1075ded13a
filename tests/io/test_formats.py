"""Files as their own tools write them."""

import pickle
from compression import zstd

import numpy as np
import pytest
from scipy import io as scipy_io
from scipy import sparse

import hedgerow as hr


@pytest.mark.parametrize(
    ("text", "edges"),
    [
        ("1 2  3\n\n# note\n2\t4\n", [[1, 2, 3], [2, 4]]),
        ("\ufeffC# F#\r\nC#\r\n", [["C#", "F#"], ["C#"]]),
        ("PAR1 TP53\n", [["PAR1", "TP53"]]),
        ("007 7\nNA\n", [["007", "7"], ["NA"]]),
        ("whole milk, rye bread,,\ntea\n", [["whole milk", "rye bread"], ["tea"]]),
        ("Smith, J.; Lee, K.\nLee, K.; Wu, A.\n", [["Smith, J.", "Lee, K."], ["Lee, K.", "Wu, A."]]),
        ('"New York" Paris\n12" pizza\n', [["New York", "Paris"], ['12"', "pizza"]]),
        ("10000000000000 5\n", [[10**13, 5]]),
    ],
)
def test_lines_reader_detects_delimiter_and_id_types(write_file, text, edges):
    assert hr.read(write_file("a.txt", text)).to_edges() == edges


def test_matrix_reader_accepts_boolean_marks(write_file):
    H = hr.read(write_file("a.csv", ",chess,golf\nAnn,1,0\nBo,x,1\nCy,0,\n"), format="matrix")
    assert (H.edge_ids.tolist(), H.to_edges(), H.n_nodes) == (["chess", "golf"], [["Ann", "Bo"], ["Bo"]], 3)


def test_gmt_reader_parses_descriptions_duplicates_and_weights(write_file):
    H = hr.read(write_file("a.gmt", 'A\t"x, y"\tTP53\tMARCH1\t\t\r\nB\tna\tTP53\r\nA\t\tNA\n'))
    assert (H.edge_ids.tolist(), H.to_edges()) == (
        ["A", "B", "A (2)"],
        [["TP53", "MARCH1"], ["TP53"], ["NA"]],
    )
    assert H.edge_attrs["description"].tolist() == ["x, y", None, None]
    H = hr.read(write_file("b.gmt", "A\t\tTP53,1.0\tMYC,0.5\t\n"))
    assert (H.to_edges(), H.incidence_weights.tolist()) == ([["TP53", "MYC"]], [1, 0.5])


def test_hmetis_has_edges_first_and_keeps_unused_nodes(write_file):
    H = hr.read(write_file("a.hgr", "% made by hand\n2 4 11\n5 1 2\n7 2 3\n1\n2\n3\n4\n% the end\n"))
    assert (H.to_edges(), H.degrees.tolist()) == ([[1, 2], [2, 3]], [1, 2, 1, 0])
    assert (H.edge_weights.tolist(), H.node_weights.tolist()) == ([5, 7], [1, 2, 3, 4])


def test_benson_reader_parses_temporal_layout(write_file):
    files = {"nverts": "2\n1\n2\n", "simplices": "1\n9\n9\n9\n1\n", "times": "63046642020000\n5\n7\n"}
    path, *_ = (write_file(f"mail/mail-{name}.txt", text) for name, text in files.items())
    for H in hr.read(path), hr.read(path.parent):
        assert (H.to_edges(), H.times.tolist()) == ([[1, 9], [9], [1, 9]], [63046642020000, 5, 7])
    path.write_text("2\n2\n2\n")
    with pytest.raises(hr.InputError, match="add up to 6"):
        hr.read(path)


def test_benson_labeled_layout_round_trips(write_file, tmp_path, to_plain_values):
    files = {"hyperedges": "1,3\n3,2\n", "node-labels": "1\n2\n1,2\n2\n", "label-names": "red\ndark blue\n"}
    path, *_ = (write_file(f"x/{name}-x.txt", text) for name, text in files.items())
    H = hr.read(path)
    assert (H.to_edges(), H.n_nodes) == ([[1, 3], [2, 3]], 4)
    assert H.node_attrs["label"].tolist() == ["red", "dark blue", ["red", "dark blue"], "dark blue"]
    hr.write(H, tmp_path / "y", format="benson")
    assert to_plain_values(hr.read(tmp_path / "y")) == to_plain_values(H)
    with pytest.raises(hr.InputError, match="already exists"):
        hr.write(H, path.parent, format="benson")


def test_matrices_have_rows_as_nodes_and_ignore_stored_zeros(tmp_path):
    matrix = sparse.coo_array(([1, 1, 0, 1], ([0, 1, 2, 1], [0, 0, 0, 1])), shape=(3, 2))
    scipy_io.mmwrite(tmp_path / "a.mtx", matrix)
    sparse.save_npz(tmp_path / "a.npz", matrix)
    for path in tmp_path / "a.mtx", tmp_path / "a.npz":
        assert hr.read(path).to_edges() == [[0, 1], [1]]
        assert hr.read(path, transpose=True).to_edges() == [[0], [0, 1], []]
    hr.write(hr.example(), tmp_path / "b.mtx")
    hr.write(hr.example(), tmp_path / "b.npz")
    for peer_object in (
        scipy_io.mmread(tmp_path / "b.mtx", spmatrix=False),
        sparse.load_npz(tmp_path / "b.npz"),
    ):
        assert (peer_object != hr.example().incidence).nnz == 0


@pytest.mark.parametrize("format", ["graphml", "gml"])
# igraph does not decode GML's numeric character references, and aborts if its warning is raised as an error.
@pytest.mark.filterwarnings("ignore:One or more unknown entities:RuntimeWarning")
def test_graph_files_interoperate_with_networkx_and_igraph(tmp_path, full_hypergraph, format):
    import igraph
    import networkx as nx

    path = tmp_path / f"a.{format}"
    getattr(nx, f"write_{format}")(make_southern_women_graph(), path)
    H = hr.read(path)
    assert (H.n_nodes, H.n_edges, H.n_incidences, H.node_ids[0]) == (18, 14, 89, "Evelyn Jefferson")

    peer_object = igraph.Graph.Bipartite([0, 0, 1], [(0, 2), (1, 2)])
    peer_object.vs["name"] = ["a", "b", "club"]
    peer_object.vs["type"] = [0, 0, 1]
    peer_object.write(str(path), format)
    assert (hr.read(path).to_edges(), hr.read(path).edge_ids.tolist()) == ([["a", "b"]], ["club"])

    hr.write(full_hypergraph, path)
    graph = getattr(nx, f"read_{format}")(path)
    assert (len(graph), graph["Lee, K."]["gp1"]["weight"], graph.nodes["gp1"]["bipartite"]) == (9, 1.5, 1)
    assert igraph.read(str(path)).ecount() == 7


def make_southern_women_graph():
    import networkx as nx

    graph = nx.davis_southern_women_graph()
    graph.graph.clear()
    return graph


def test_read_converts_links_of_ordinary_graph_to_edges(write_file):
    nodes = 'node [ id 1 label "a&amp;b" ] node [ id 2 label "c" ] node [ id 3 label "d" ]'
    path = write_file("a.gml", f'Creator "me"\ngraph [ {nodes} edge [ source 1 target 2 weight 2.5 ] ]')
    H = hr.read(path)
    assert (H.to_edges(), H.n_nodes, H.edge_weights.tolist()) == ([["a&b", "c"]], 3, [2.5])
    assert "reconstruct" in H.notes[0]
    assert hr.io.read_graph(path).links == [(0, 1, {"weight": 2.5})]
    market = write_file("a.mtx", "%%MatrixMarket matrix coordinate pattern symmetric\n3 3 1\n2 1\n")
    assert hr.io.read_graph(market) == hr.io.Graph([0, 1, 2], [{}] * 3, [(0, 1, {})])
    assert hr.io.read_graph(write_file("pairs.csv", "a,b\n")) is None


def test_graphml_reader_parses_hyperedge_elements(write_file):
    ends = "".join(f'<endpoint node="{node}"/>' for node in "abc")
    text = f'<graphml><graph><node id="z"/><hyperedge id="h">{ends}</hyperedge><edge source="a" target="z"/>'
    assert hr.read(write_file("a.graphml", text + "</graph></graphml>")).to_edges() == [
        ["a", "b", "c"],
        ["z", "a"],
    ]


def test_json_lines_of_lists_or_objects(write_file):
    assert hr.read(write_file("a.jsonl", '["a", 2]\n\n["2"]\n')).to_edges() == [["a", 2], ["2"]]
    H = hr.read(write_file("b.jsonl", '{"id": "p", "authors": ["a", "b"], "year": 2020}\n'))
    assert (H.edge_ids.tolist(), H.to_edges(), H.times.tolist()) == (["p"], [["a", "b"]], [2020])


@pytest.mark.parametrize("name", ["a.pkl", "a.txt", "a.csv", "a.json"])
def test_read_rejects_pickles(write_file, name):
    with pytest.raises(hr.InputError, match="can run any code"):
        hr.read(write_file(name, pickle.dumps([[1, 2]])))


def test_read_rejects_object_arrays(tmp_path):
    np.save(tmp_path / "a.npy", np.array([[{}]]))
    with pytest.raises(hr.InputError, match="can run code"):
        hr.read(tmp_path / "a.npy")


@pytest.mark.parametrize("longest", [3, 20, 60])
@pytest.mark.parametrize("sep", [" ", ", "])
def test_lines_of_names_agree_with_plain_splitting(write_file, sep, longest):
    rng = np.random.default_rng(0)
    names = ["".join(rng.choice(list("abé"), rng.integers(1, longest))) for _ in range(500)]
    edges = [[names[i] for i in row] for row in rng.integers(500, size=(8000, 4))]
    H = hr.read(write_file("a.txt", "\n".join(map(sep.join, edges))))
    for each in H, hr.Hypergraph.from_edges(edges):
        assert each.node_ids.tolist() == list(dict.fromkeys(name for edge in edges for name in edge))
        assert list(map(set, each.to_edges())) == list(map(set, edges))


def test_lines_reader_resolves_hash_collisions(write_file, monkeypatch):
    monkeypatch.setattr(
        "hedgerow.core.string_factorization._find_first_with_hash",
        lambda columns: np.zeros(len(columns[0]), np.int32),
    )
    assert hr.read(write_file("a.txt", "tea jam\njam rye\n")).to_edges() == [["tea", "jam"], ["jam", "rye"]]


def test_zstandard_is_selected_by_suffix_and_detected_by_content(tmp_path):
    hr.write(hr.Hypergraph.from_edges([["a", "b"]]), tmp_path / "a.txt.zst")
    assert zstd.decompress((tmp_path / "a.txt.zst").read_bytes()) == b"a b\n"
    assert hr.read((tmp_path / "a.txt.zst").rename(tmp_path / "a")).to_edges() == [["a", "b"]]
