"""Values keep their precision and type, in a form that other programs accept."""

import pickle
import sys
from pathlib import Path

import igraph
import networkx
import numpy as np
import pytest

import hedgerow as hr
from hedgerow.core.errors import MissingExtraError
from hedgerow.io.atomic_write import atomic_folder

EDGES = [["007", "1e5"], ["1e5", "c"], ["c", "d"]]


def test_excel_keeps_small_numbers_and_numeric_text(tmp_path):
    weights = [1e-12, 0.1234567890123, 3]
    hr.write(hr.Hypergraph.from_edges(EDGES, edge_weights=weights), tmp_path / "a.xlsx")
    H = hr.read(tmp_path / "a.xlsx")
    assert (H.edge_weights.tolist(), H.to_edges()) == (weights, EDGES)


@pytest.mark.parametrize(
    ("weights", "expected"),
    [
        ([5, 7, 1], [5, 7, 1]),
        ([0.5, 2.25, 1], [50, 225, 100]),
        ([1e-12, 1e-12, 2e-12], [536870911, 536870911, 1073741822]),
        ([1e308, 1e308, 1], [1073741822, 1073741822, 1]),
    ],
)
def test_hmetis_weights_are_integers_and_read_back_exactly(tmp_path, weights, expected):
    H = hr.Hypergraph.from_edges(EDGES, edge_weights=weights, node_weights=[0.5, 1, 1, 2])
    hr.write(H, tmp_path / "a.hgr")
    lines = [line for line in (tmp_path / "a.hgr").read_text().splitlines() if not line.startswith("%")]
    assert [int(line.split()[0]) for line in lines[1:]] == [*expected, 5, 10, 10, 20]
    restored = hr.read(tmp_path / "a.hgr")
    assert (restored.edge_weights.tolist(), restored.node_weights.tolist()) == (weights, [0.5, 1, 1, 2])


def test_edited_hmetis_weights_override_the_comment(tmp_path):
    (tmp_path / "a.hgr").write_text("% exact edge_weights: 0.5\n1 2 1\n9 1 2\n")
    assert hr.read(tmp_path / "a.hgr").edge_weights.tolist() == [9]


@pytest.mark.parametrize(
    ("values", "expected"),
    [([1, 2.5, 3, 4], [1, 2.5, 3, 4]), ([1, "a", True, 2.5], ["1", "a", "true", "2.5"])],
)
def test_peers_read_a_graphml_attribute_of_mixed_types(tmp_path, values, expected):
    path = tmp_path / "a.graphml"
    hr.write(hr.Hypergraph.from_edges(EDGES, node_attrs={"x": np.array(values, dtype=object)}), path)
    assert igraph.Graph.Read_GraphML(str(path)).vs["x"][:4] == expected
    assert list(networkx.get_node_attributes(networkx.read_graphml(path), "x").values()) == expected
    assert hr.read(path).node_attrs["x"].tolist() == values


def test_an_empty_directory_is_replaced_where_rename_cannot_overwrite(tmp_path, monkeypatch):
    def replace_as_on_windows(source, target):
        if target.is_dir():
            raise PermissionError
        return source.rename(target)

    monkeypatch.setattr(Path, "replace", replace_as_on_windows)
    (tmp_path / "out").mkdir()
    with atomic_folder(tmp_path / "out") as draft:
        (draft / "a.txt").write_text("a")
    assert (tmp_path / "out/a.txt").read_text() == "a"


@pytest.mark.parametrize(
    ("source", "cause"),
    [("import absent_dependency", "No module named 'absent_dependency'"), ("int.jit", "AttributeError")],
)
def test_a_peer_that_fails_to_import_reports_the_cause(tmp_path, monkeypatch, source, cause):
    (tmp_path / "xgi.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "xgi", raising=False)
    with pytest.raises(MissingExtraError, match=f"xgi is installed.*{cause}"):
        hr.io.to_xgi(hr.Hypergraph.from_edges(EDGES))


@pytest.mark.usefixtures("torch_geometric")
@pytest.mark.parametrize("ids", ["abcde", [50, 40, 30, 20, 10]])
@pytest.mark.parametrize("edge_count", [3, 5])
def test_a_torch_geometric_subgraph_keeps_the_ids(ids, edge_count):
    import torch

    a, b, c, d, e = ids
    edges = dict(zip(ids, [[a, b], [b, c, d], [d, e], [a, e], [a, c]][:edge_count], strict=False))
    data = hr.io.to_torch_geometric(hr.Hypergraph.from_edges(edges))
    data = pickle.loads(pickle.dumps(data))
    H = hr.io.from_torch_geometric(data.subgraph(torch.tensor([1, 2, 3, 4])))
    assert (H.edge_ids.tolist(), H.to_edges()) == ([b, c], [[b, c, d], [d, e]])


@pytest.mark.parametrize("name", ["a.hif.json", "a.graphml"])
def test_times_do_not_overwrite_an_attribute_called_timestamp(tmp_path, name):
    H = hr.Hypergraph.from_edges(EDGES, times=[1, 2, 3], edge_attrs={"timestamp": ["x", "y", "z"]})
    hr.write(H, tmp_path / name)
    restored = hr.read(tmp_path / name)
    assert (restored.times.tolist(), restored.edge_attrs["timestamp_"].tolist()) == (
        [1, 2, 3],
        ["x", "y", "z"],
    )


def test_weights_do_not_overwrite_an_attribute_called_weight(tmp_path):
    H = hr.Hypergraph.from_edges(EDGES, edge_weights=[1, 2, 3], edge_attrs={"weight": [70, 80, 90]})
    hr.write(H, tmp_path / "a.graphml")
    restored = hr.read(tmp_path / "a.graphml")
    assert (restored.edge_weights.tolist(), restored.edge_attrs["weight_"].tolist()) == (
        [1, 2, 3],
        [70, 80, 90],
    )
