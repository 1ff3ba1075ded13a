"""The 22 kinds of input that break other libraries, each given to every command that reads groups."""

import json

import numpy as np
import polars as pl
import pytest

import hedgerow as hr

BASE = "a b c\nb c d\nd e f\ne f g\na g\n"
GROUPS = [line.split() for line in BASE.splitlines()]
TABLES = ("rank", "cluster", "embed", "classify")
OUTPUTS = dict.fromkeys([*TABLES, "predict"], "out.csv") | {
    "draw": "out.svg",
    "generate": "out.hif.json",
    "compare": "out.html",
    "report": "out.html",
}
MEASURING = ("draw", "report")
FITTING = set(OUTPUTS) - set(MEASURING)


def build_hypergraph(edges=GROUPS, **fields):
    return "a.hif.json", hr.Hypergraph.from_edges(edges, **fields)


def build_with_node_ids(*ids):
    return [[ids["abcdefg".index(name)] for name in group] for group in GROUPS]


# For each: the file, its counts of nodes, groups and components, and the commands that may refuse it.
CASES = {
    "01 string ids": (("a.txt", BASE), (7, 5, 1), ()),
    "02 mixed ids": (
        build_hypergraph(build_with_node_ids(2, "2", 3, "x", 4, 5, 6)),
        (7, 5, 1),
        (*TABLES, "predict"),
    ),
    "03 gaps and huge ids": (
        build_hypergraph(dict(enumerate(build_with_node_ids(1, 9, 10**17, 0, -4, 77, 5)))),
        (7, 5, 1),
        (),
    ),
    "04 isolated nodes": (build_hypergraph(nodes=["z"]), (8, 5, 2), ()),
    "05 no edges": (build_hypergraph([], nodes=["a", "b"]), (2, 0, 2), FITTING),
    "05 no nodes": (build_hypergraph([]), (0, 0, 0), FITTING),
    "06 empty edges": (build_hypergraph([[], *GROUPS]), (7, 6, 1), ()),
    "06 blank lines": (("a.txt", BASE.replace("\n", "\n\n")), (7, 5, 1), ()),
    "07 edges of one": (("a.txt", BASE + "a\nz\n"), (8, 7, 2), ()),
    "08 repeated edges": (("a.txt", BASE + "c b a\n"), (7, 6, 1), ()),
    "09 a node twice": (("a.txt", BASE + "a d a\n"), (7, 6, 1), ()),
    "10 missing attributes": (
        build_hypergraph(edge_attrs={"x": [1.0, np.nan, 2.0, 3.0, 4.0]}),
        (7, 5, 1),
        (),
    ),
    "12 weights": (build_hypergraph(edge_weights=[1, 9, 0.5, 2, 3]), (7, 5, 1), ()),
    "12 negative weights": (build_hypergraph(edge_weights=[1, -9, 0.5, 2, 3]), (7, 5, 1), FITTING),
    "13 disconnected": (("a.txt", BASE + "x y\ny z\n"), (10, 7, 2), ()),
    "14 a path": (("a.txt", "a b\nb c\nc d\n"), (4, 3, 1), ("generate", "predict")),
    "15 as many edges as nodes": (("a.txt", BASE + "a d\nb e\n"), (7, 7, 1), ()),
    "15 more edges than nodes": (("a.txt", BASE + "a d\nb e\nc f\n"), (7, 8, 1), ()),
    "16 nodes to edges": (
        ("a.csv", "node,edge\n" + "".join(f"{v},{e}\n" for e, g in enumerate(GROUPS) for v in g)),
        (7, 5, 1),
        (),
    ),
    "17 a huge edge": (("a.txt", BASE + "a " + " ".join(map(str, range(300)))), (307, 6, 1), ()),
    "18 too many to outline": (
        build_hypergraph([[i, (i + 1) % 50, (7 * i + 3) % 50] for i in range(50)] * 3),
        (50, 150, 1),
        (),
    ),
    "19 trailing comments": (("a.hgr", "4 6\n1 2 3\n3 4\n4 5 6\n1 6\n% end\n"), (6, 4, 1), ("predict",)),
    "20 few labels": (("a.txt", BASE * 2), (7, 10, 1), ()),
    "21 marks and spaces": (
        build_hypergraph(build_with_node_ids("C#", "New York", "é", "007", "NA", "=1+1", "a;b")),
        (7, 5, 1),
        (),
    ),
    "21 a byte-order mark": (("a.txt", "\ufeff" + BASE.replace("c", "C#")), (7, 5, 1), ()),
    "22 NumPy integers": (
        build_hypergraph(build_with_node_ids(*np.arange(7, dtype=np.int32))),
        (7, 5, 1),
        (),
    ),
}


def list_commands(data, labels):
    extras = {"classify": ["--labels", labels], "compare": [data]}
    for name, output in OUTPUTS.items():
        path = data.with_name(output)
        path.unlink(missing_ok=True)
        yield name, path, [name, data, *extras.get(name, ()), "-o", path, "--json", "--jobs", 1]


@pytest.mark.parametrize("case", CASES)
def test_commands_succeed_on_untidy_file(cli, tmp_path, case):
    (name, content), counts, may_refuse = CASES[case]
    data = tmp_path / name
    labels = tmp_path / "labels.csv"
    if isinstance(content, str):
        data.write_bytes(content.encode())
    else:
        hr.write(content, data)
    summary = json.loads(cli("describe", data, "--json").out)
    assert (summary["nodes"], summary["hyperedges"], summary["components"]) == counts
    assert any("counted once" in note for note in summary["notes"]) == case.startswith("09")
    H = hr.read(data)
    assert cli("convert", data, tmp_path / "copy.json").status == 0
    assert hr.read(tmp_path / "copy.json").to_edges() == H.to_edges()
    names = list(map(str, H.node_ids.tolist()))
    hr.io.write_table(pl.DataFrame({"node": names[-4:], "label": list("xxyy")[: len(names)]}), labels)

    for command, output, arguments in list_commands(data, labels):
        result = cli(*arguments)
        if result.status == 2 and command in may_refuse:
            assert not output.exists()
            continue
        assert result.status == 0, (command, result.err)
        json.loads(result.out, parse_constant=pytest.fail)
        if command in TABLES:
            table = hr.io.read_table(output)
            assert sorted(table["node"]) == sorted(names), command
            assert table[:, -1].cast(pl.Float64).fill_null(np.nan).is_finite().all(), command
        if command == "generate":
            assert "counted once" not in "".join(hr.read(output).notes)


@pytest.mark.parametrize("case", CASES)
def test_reconstruct_succeeds_on_projection_of_untidy_file(cli, tmp_path, case):
    (name, content), _, _ = CASES[case]
    if isinstance(content, str):
        (tmp_path / name).write_bytes(content.encode())
        content = hr.read(tmp_path / name)
    names = list(map(str, range(content.n_nodes) if "mixed" in case else content.node_ids.tolist()))
    rows = [
        (names[a], names[b])
        for a, b in zip(*(content.incidence @ content.incidence.T).nonzero(), strict=True)
    ]
    hr.io.write_table(pl.DataFrame(rows, ["source", "target"], orient="row"), tmp_path / "pairs.csv")
    result = cli(
        "reconstruct", tmp_path / "pairs.csv", "-o", tmp_path / "out.json", "--json", "--effort", 0.01
    )
    assert result.status == 0, result.err
    assert json.loads(result.out, parse_constant=pytest.fail)["bits"] >= 0
    groups = hr.read(tmp_path / "out.json").to_edges()
    assert {(str(a), str(b)) for g in groups for a in g for b in g if a != b} == {
        (a, b) for a, b in rows if a != b
    }


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [("a.csv", "group,member\n1,a\n1,\n", "line 3"), ("a.hgr", "1 2\n0 1\n", "line 2: '0'")],
    ids=["11 an empty id", "19 id 0"],
)
def test_commands_report_line_of_malformed_file(cli, tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    for command, output, arguments in list_commands(tmp_path / name, "labels.csv"):
        result = cli(*arguments)
        assert (result.status, message in result.err, output.exists()) == (2, True, False), command
