import polars as pl
import pytest

import hedgerow as hr


@pytest.mark.parametrize("arguments", [["rank", "--edges"], ["predict", "--method", "arithmetic"]])
def test_ids_with_semicolons_round_trip_through_members_column(cli, tmp_path, arguments):
    names = ["tea; green", "milk", 'jam "red"', "bread"]
    hr.write(hr.Hypergraph.from_edges([names[:2], names[1:], names[::3]]), data := tmp_path / "g.hif.json")
    assert cli(arguments[0], data, *arguments[1:], "-o", result := tmp_path / "result.csv").status == 0
    assert pl.read_csv(result).height > 2
    assert set(hr.read(result, members="members").node_ids) == set(names)


def test_id_matching_by_text_is_injective():
    real = hr.Hypergraph.from_edges([[1, 2, 3], ["x", 1]])
    assert hr.comparison.copy_share(real, hr.Hypergraph.from_edges([["1", "2", "3"]])) == 1
    assert hr.comparison.copy_share(real, hr.Hypergraph.from_edges([[1, 2, 3, "3"]])) == 0


@pytest.mark.parametrize(
    ("typed", "completions"),
    [("hedgerow cl", ["cluster", "classify"]), ("hedgerow rank g.txt --method s-h", ["s-harmonic"])],
)
def test_the_shell_completes_commands_and_methods(cli, monkeypatch, typed, completions):
    monkeypatch.setenv("_HEDGEROW_COMPLETE", "complete_bash")
    monkeypatch.setenv("COMP_WORDS", typed)
    monkeypatch.setenv("COMP_CWORD", str(typed.count(" ")))
    assert cli().out.split() == completions


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", "tea jam\ntea\n"),
        ("a.csv", "order,item\n1,tea\n1,jam\n2,tea\n"),
        ("a.jsonl", '["tea", "jam"]\n["tea"]\n'),
    ],
)
@pytest.mark.parametrize("line_ending", ["\n", "\r\n"])
def test_markdown_fence_is_ignored(tmp_path, name, text, line_ending):
    (tmp_path / name).write_bytes(f"```text\n{text}```\n".replace("\n", line_ending).encode())
    assert hr.read(tmp_path / name).to_edges() == [["tea", "jam"], ["tea"]]


def test_describe_explains_missing_field_and_directory_input(cli, tmp_path):
    (tmp_path / "a.bib").write_text("@article{key,\n author = {Lee, K.}\n}\n")
    assert "No work lists any keywords" in cli("describe", tmp_path / "a.bib", "--members", "keywords").err
    assert "hedgerow text build" in cli("describe", tmp_path).err


def test_duplicate_notices_are_printed_once(cli, tmp_path):
    hr.write(hr.Hypergraph.from_edges([[i, i + 1] for i in range(40)]), tmp_path / "path.txt")
    assert cli("report", tmp_path / "path.txt", "-o", tmp_path / "r.html").err.count("too few examples") == 1
