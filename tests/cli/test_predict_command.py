import csv
import io
import json

import numpy as np
import pytest

import hedgerow as hr

GROUPS = "1 2 3\n1 2\n2 3 4\n4 5\n1 2\n"


@pytest.fixture
def data(tmp_path):
    (tmp_path / "groups.txt").write_text(GROUPS)
    return tmp_path / "groups.txt"


def rows(result):
    assert result.status == 0, result.err
    return list(csv.DictReader(io.StringIO(result.out)))


def test_top_excludes_known_edges_unless_repeats(cli, data):
    new = rows(cli("predict", data, "--top", 3))
    assert [list(row) for row in new] == [["members", "score"]] * 3
    assert not {row["members"].replace(";", " ") for row in new} & set(GROUPS.splitlines())
    best = rows(cli("predict", data, "--top", 1, "--repeats", "--reasons"))[0]
    assert (best["members"], best["reasons"][:16]) == ("1;2", "Has formed twice")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("c.txt", "4 5\n2 1\n1 x\n4 5\n"),
        ("c.txt", "members\n4;5\n2;1\n1;x\n4;5\n"),
        ("c.csv", "members\n4;5\n2;1\n1;x\n4;5\n"),
        ("c.csv", "4,5\n2,1\n1,x\n4,5\n"),
        ("c.csv", "4;5\n2;1\n1;x\n4;5\n"),
        ("c.csv", "members,score\n4;5,1\n2;1,1\n1;x,0\n4;5,0\n"),
        ("c.csv", "group,member\nd,4\nd,5\nb,2\nb,1\nc,1\nc,x\na,4\na,5\n"),
    ],
)
def test_candidates_keep_their_order(cli, data, name, text):
    data.with_name(name).write_text(text)
    actual = rows(cli("predict", data, "--candidates", data.with_name(name), "--method", "arithmetic"))
    assert [(r["members"], float(r["score"])) for r in actual] == [
        ("4;5", 1),
        ("1;2", 3),
        ("1;x", 0),
        ("4;5", 1),
    ]


def test_complete_ranks_additional_members(cli, data):
    assert [row["members"] for row in rows(cli("predict", data, "--complete", "1, 2"))][:2] == [
        "1;2;3",
        "1;2;4",
    ]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--complete", "1,9"], "no node called '9'"),
        (["--complete", ","], "at least one member"),
        (["--evaluate", "--repeats"], "do not go together"),
        (["--pooling", "mean"], "does not apply"),
        (["--top", 10**9], "the limit is"),
    ],
)
def test_predict_rejects_invalid_options(cli, data, words, message):
    result = cli("predict", data, *words)
    assert (result.status, message in result.err) == (2, True)


@pytest.fixture(scope="module")
def dated():
    rng = np.random.default_rng(0)
    groups = [
        [f"<p{v}>" for v in 8 * rng.integers(6) + rng.choice(8, rng.integers(2, 4), replace=False)]
        for _ in range(400)
    ]
    return hr.Hypergraph.from_edges(groups, times=np.datetime64("2024-01-01") + rng.integers(300, size=400))


def test_evaluate_reports_every_test(cli, tmp_path, dated):
    hr.write(dated, tmp_path / "dated.csv")
    summary = json.loads(
        cli("predict", tmp_path / "dated.csv", "--evaluate", "--method", "copy", "--json").out
    )
    assert summary["by_time"]
    assert summary["n_history"] + summary["n_future"] == 400
    assert {figure["test"] for figure in summary["figures"]} == {"top", "new", "repeated", "closure"}


def test_report_sections_use_timestamps(dated):
    from hedgerow.report.analysis import Analysis
    from hedgerow.report.sections import next_groups, time

    analysis = Analysis(dated, random_state=0)
    assert "the last fifth of the data hidden" in next_groups.build_section(analysis)[0]
    repeats = (400 - hr.transforms.drop_repeats(dated).n_edges) / 400
    tiles = time.build_section(analysis)[1][0]
    assert (f"{repeats:.0%}", "of the groups repeat an earlier one exactly") in tiles.items
    assert time.build_section(Analysis(dated.replace(times=None), random_state=0)) is None
