"""``hedgerow reconstruct`` and its page."""

import gzip
import io
import json
import sys

import networkx as nx
import polars as pl
import pytest
from scipy.io import mmwrite

import hedgerow as hr
from hedgerow.reconstruction import reconstruct

ROWS = [(0, 1), (0, 2), (1, 2), (2, 3), (0, 4), (1, 4), (2, 4)]
GROUPS = [[0, 1, 2, 4], [2, 3]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b,1\nb,c,2\nc,d,many\n", "line 3: 'many'"),
        ("source,target\na,b\n,c\n", "line 3"),
        ("1 2 3 4\n2 3 4 5\n", "--source 1 --target 2"),
        ("a b c\nb c d\n", "--source 1 --target 2"),
        ("a\nb\n", "two columns"),
    ],
)
def test_reconstruct_reports_location_in_malformed_file(cli, tmp_path, text, message):
    (tmp_path / "a.csv").write_text(text)
    result = cli("reconstruct", tmp_path / "a.csv", "-o", tmp_path / "out.txt")
    assert (result.status, (tmp_path / "out.txt").exists()) == (2, False)
    assert "a.csv" in result.err
    assert message in result.err


def test_graph_files_keep_isolated_nodes(cli, tmp_path):
    G = nx.empty_graph(7)
    G.add_edges_from(ROWS)
    nx.write_graphml(G, tmp_path / "a.graphml")
    nx.write_gml(G, tmp_path / "a.gml")
    mmwrite(tmp_path / "a.mtx", nx.to_scipy_sparse_array(G))
    for name in ("a.graphml", "a.gml", "a.mtx"):
        result = cli("reconstruct", tmp_path / name, "--json", "-o", tmp_path / "out.hif.json")
        assert json.loads(result.out)["bits"] == pytest.approx(reconstruct(G).bits)
        assert "2 isolated nodes" in result.err
        assert hr.read(tmp_path / "out.hif.json").to_edges() == GROUPS


def test_reconstruct_reads_stdin_and_writes_stdout(cli, monkeypatch):
    text = gzip.compress("".join(f"{a} {b}\n" for a, b in ROWS).encode())
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text)))
    result = cli("reconstruct", "-")
    assert result.out == "0 1 2 4\n2 3\n"
    assert "'shortest'" in result.err


def test_reconstruct_writes_probabilities_and_protects_input(cli, tmp_path):
    path = tmp_path / "a.csv"
    path.write_text("a,b\nb,c\na,c\n")
    arguments = "reconstruct", path, "--effort", 0.2, "--probabilities", tmp_path / "p.csv"
    summary = json.loads(cli(*arguments, "--json", "-o", tmp_path / "out.csv").out)
    assert summary["uncertainty"]["chains_agree"]
    assert hr.read(tmp_path / "out.csv").edge_attrs["probability"] == pytest.approx([0.9375], abs=0.03)
    assert pl.read_csv(tmp_path / "p.csv")["size"].to_list() == [3, 2, 2, 2]
    assert "never overwritten" in cli(*arguments, "-o", path).err


def test_the_page_shades_by_certainty_and_keeps_names_as_text(cli, open_page, tmp_path):
    name = "<img src=x onerror=alert(1)>"
    rows = [*ROWS, (3, 5), (3, name), (5, name)]
    (tmp_path / "a.csv").write_text("".join(f"{a},{b}\n" for a, b in rows))
    assert (
        cli(
            "reconstruct", tmp_path / "a.csv", "--uncertainty", "--effort", 0.2, "-o", tmp_path / "a.html"
        ).status
        == 0
    )
    page = open_page(tmp_path / "a.html")
    shades = page.locator(".picture .group").evaluate_all(
        "groups => groups.map(g => g.getAttribute('opacity'))"
    )
    assert len(shades) == 2
    assert shades[0] != shades[1]
    assert name in page.inner_text("main")
    assert page.locator("main img").count() == 0


def test_reconstruct_spells_notes_as_options_in_json(cli, tmp_path):
    (tmp_path / "a.txt").write_text("a b\na b\nb c\n")
    result = cli("reconstruct", tmp_path / "a.txt", "--json")
    assert "use --count-repeats" in json.loads(result.out)["notes"][0]
    assert "use --count-repeats" in result.err
