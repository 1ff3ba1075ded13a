import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from attributed import planted
from pages import read_page_contents

CLASSES = np.array(["red", "<i>green</i>", "blue"])


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    """Groups, features with a category and gaps, and labels for the first 45 nodes, of which n0's is wrong."""
    monkeypatch.chdir(tmp_path)
    H, X, labels = planted()
    Path("g.txt").write_text("".join(" ".join(f"n{v}" for v in edge) + "\n" for edge in H.to_edges()))
    present = np.flatnonzero(H.degrees)
    rows = [f"n{v},{X[v, 0] if v % 7 else ''},{'abc'[labels[v]] if v % 2 else ''}\n" for v in present]
    Path("f.csv").write_text("node,age,town\n" + "".join(rows))
    given = {f"n{v}": str(CLASSES[labels[v] if v else 2]) for v in present[present < 45]}
    Path("l.csv").write_text("node,label\n" + "".join(f"{node},{label}\n" for node, label in given.items()))
    return given


def test_embed_writes_node_and_edge_tables(cli):
    result = cli(
        "embed", "g.txt", "--features", "f.csv", "--dimensions", 3, "-o", "v.csv", "--edges", "e.csv"
    )
    assert result.status == 0
    assert pl.read_csv("v.csv").columns == ["node", "x0", "x1", "x2"]
    assert pl.read_csv("e.csv").shape == (180, 4)
    assert cli("embed", "g.txt", "--features", "f.csv", "--dimensions", 3).out == Path("v.csv").read_text()


def test_embed_passes_options_to_hyperfuse(cli):
    pytest.importorskip("torch")
    arguments = (
        "embed g.txt --features f.csv --method hyperfuse --device cpu --max-iter 2 --edges e.csv --json"
    )
    assert json.loads(cli(*arguments.split()).out)["dimensions"] == 128
    assert pl.read_csv("e.csv")["utility"].std() > 0.1
    cli(*arguments.split(), "--without", "utilities")
    assert pl.read_csv("e.csv")["utility"].std() == 0


@pytest.mark.parametrize(("extra", "colour"), [((), "community"), (("--labels", "l.csv"), "label")])
def test_embed_draws_a_map(cli, extra, colour):
    assert cli("embed", "g.txt", "-o", "map.html", *extra).status == 0
    page = Path("map.html").read_text()
    assert f"its colour is its {colour}" in page
    assert '"n17"' in read_page_contents(Path("map.html"))
    assert "<i>green" not in page


def test_classify_writes_labels_and_reports_baselines(cli, files):
    summary = json.loads(
        cli("classify", "g.txt", "--labels", "l.csv", "--features", "f.csv", "-o", "o.csv", "--json").out
    )
    assert summary["accuracy"] > summary["features_alone"] > summary["majority"]
    table = pl.read_csv("o.csv")
    assert table.columns == ["node", "label", "confidence"]
    actual = dict(table.select("node", "label").rows())
    assert files.items() <= actual.items()
    assert np.mean([label == CLASSES[int(node[1:]) % 3] for node, label in actual.items()]) > 0.9


def test_classify_logs_scores_to_stderr_when_piped(cli):
    result = cli("classify", "g.txt", "--labels", "l.csv", "--method", "logistic", "--embedding", "fast")
    assert result.out.startswith("node,label,confidence\n")
    assert "Commonest label" in result.err


def test_report_includes_label_accuracy(cli):
    findings = json.loads(cli("report", "g.txt", "--labels", "l.csv", "--features", "f.csv", "--json").out)[
        "findings"
    ]
    assert findings["Labels"].startswith("The groups predict")
    assert "The features get" in findings["Labels"]
    assert "label" in findings["Map"]
    assert "<i>green" not in Path("report.html").read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("classify g.txt --labels strangers.csv -o o.csv", "no node called 'nobody'"),
        ("classify g.txt --labels l.csv -o l.csv", "never overwritten"),
        ("classify g.txt --labels l.csv -o o.html", "report --labels"),
        ("classify g.txt --labels l.csv --minutes 1", "--minutes does not apply"),
        ("classify g.txt --labels l.csv --method magic", "Choose from: blend"),
        ("embed g.txt --device abacus", "Unknown --device"),
        ("embed g.txt --without encoder", "--without does not apply to --method fast"),
        ("embed missing.txt -o o.docx", "Cannot write a table"),
        ("rank missing.txt --sources 5", "--sources does not apply to --method pagerank"),
        ("generate g.txt --model janus --save o.txt -o o.txt", "a file of its own"),
        ("reconstruct g.txt -o o.csv --probabilities o.csv", "a file of its own"),
        ("reconstruct missing.txt -o o.docx", "does not say a format"),
        ("embed g.txt --labels l.csv", "-o map.html"),
        ("embed g.txt --features f.csv --edges f.csv", "never overwritten"),
        ("embed g.txt -o o.csv --edges o.csv", "a file of its own"),
    ],
)
def test_commands_reject_invalid_options_without_output(cli, arguments, message):
    Path("strangers.csv").write_text("node,label\nn1,red\nnobody,blue\n")
    result = cli(*arguments.split())
    assert (result.status, result.out) == (2, "")
    assert message in result.err
    assert not list(Path().glob("o.*"))
