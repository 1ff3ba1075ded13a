import json

import pytest


@pytest.fixture
def data(tmp_path):
    path = tmp_path / "groups.txt"
    path.write_text("a b\nb c d\nb e\n")
    return path


def test_rank_sorts_by_descending_score(cli, data):
    assert cli("rank", data, "--method", "degree").out.splitlines()[:3] == ["node,score", "b,3.0", "a,1.0"]
    assert json.loads(cli("rank", data, "--json").out)["top"][0]["node"] == "b"


def test_edges_option_lists_members(cli, data, tmp_path):
    result = cli(
        "rank", data, "--edges", "--method", "node-edge", "--preset", "max", "-o", tmp_path / "r.csv"
    )
    lines = (tmp_path / "r.csv").read_text().splitlines()
    assert (result.status, lines[0], lines[1].split(",")[::2]) == (0, "edge,score,members", ["1", "b;c;d"])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--method", "fame"], "Choose from"),
        (["--s", "2"], "--s does not apply"),
        (["--damping", "2"], "between"),
    ],
)
def test_rank_rejects_invalid_options(cli, data, arguments, message):
    result = cli("rank", data, *arguments)
    assert result.status == 2
    assert message in result.err
