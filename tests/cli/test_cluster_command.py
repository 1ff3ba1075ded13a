import json

import pytest

import hedgerow as hr


@pytest.fixture
def files(tmp_path):
    H = hr.generators.planted(60, 3, {2: 150, 3: 200}, share=0.9, random_state=0)
    hr.write(H, tmp_path / "groups.txt")
    names = ["<b>red</b>", "green", "blue"]
    rows = [f"{node},{names[label]}\n" for node, label in enumerate(H.node_attrs["cluster"])]
    (tmp_path / "labels.csv").write_text("node,label\n" + "".join(rows))
    return tmp_path / "groups.txt", tmp_path / "labels.csv"


def test_cluster_prints_table_and_json_summary(cli, files):
    lines = cli("cluster", files[0]).out.splitlines()
    assert (lines[0], len(lines)) == ("node,cluster", 61)
    summary = json.loads(cli("cluster", files[0], "--json").out)
    assert (summary["clusters"], [row["size"] for row in summary["sizes"]]) == (3, [2, 3])


def test_restarts_add_stability_column(cli, files, tmp_path):
    result = cli("cluster", files[0], "--method", "spectral", "--restarts", 2, "-o", tmp_path / "c.csv")
    assert "Found 3 clusters" in result.out
    assert (tmp_path / "c.csv").read_text().startswith("node,cluster,stability\n")


def test_labels_option_fits_affinities_and_writes_page(cli, files, tmp_path):
    result = cli("cluster", files[0], "--labels", files[1], "--json", "-o", tmp_path / "m.html")
    summary = json.loads(result.out)
    page = (tmp_path / "m.html").read_text()
    assert (summary["clusters"], summary["affinity"]) == (3, "all-or-nothing")
    assert "Who meets whom" in page
    assert "<b>red" not in page


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--affinity", "love"], "Choose from"),
        (["--clusters", "61"], "between 1 and 60"),
        (["--method", "spectral", "--affinity", "majority"], "--affinity does not apply"),
        (["-o", "page.html"], "hedgerow report"),
    ],
)
def test_cluster_rejects_invalid_options(cli, files, arguments, message):
    result = cli("cluster", files[0], *arguments)
    assert result.status == 2
    assert message in result.err
