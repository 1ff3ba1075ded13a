import io
import json

import numpy as np
import polars as pl
import pytest
from documents import planted

import hedgerow as hr
from hedgerow.text import read_corpus

TEXTS, LABELS = planted(90)


@pytest.fixture
def corpus(tmp_path):
    table = pl.DataFrame({"Review": [None, *TEXTS], "Kind": [None, *LABELS[:60], *[None] * 30]})
    table.write_csv(tmp_path / "corpus.csv")
    return tmp_path / "corpus.csv"


def test_classify_save_and_load(cli, corpus, tmp_path):
    result = cli("text", "classify", corpus, "--text", "review", "--label", "kind", "--save", tmp_path / "m")
    table = pl.read_csv(io.StringIO(result.out))
    assert table.columns == ["row", "label", "confidence"]
    assert table["row"].to_list() == list(range(91))
    assert table["label"][1:].to_list() == LABELS
    assert table["confidence"][0] == pytest.approx(1 / 3)
    assert "Linear SVM" in result.err
    (tmp_path / "new.txt").write_text("breadaa xaa\n\nciderab\n")
    result = cli("text", "classify", tmp_path / "new.txt", "--load", tmp_path / "m", "--explain")
    rows = pl.read_csv(io.StringIO(result.out)).rows()
    assert (rows[0][1], rows[2][1], rows[2][3]) == ("bread", "cider", "ciderab")


@pytest.mark.parametrize("method", [["blend"], ["zhou", "--no-class-mass"], ["hgnn", "--max-iter", 30]])
def test_text_classify_reports_baselines(cli, corpus, tmp_path, method):
    words = "text", "classify", corpus, "--label", "Kind", "--method", *method
    summary = json.loads(cli(*words, "--json").out)
    assert (summary["documents"], summary["labelled"], summary["classes"]) == (91, 60, 3)
    assert min(summary["accuracy"], summary["linear_svm"]) > 0.8 > summary["majority"]
    assert "Linear SVM" in cli(*words, "-o", tmp_path / "out.csv").out


def test_text_cluster_writes_clusters(cli, corpus, tmp_path):
    assert cli("text", "cluster", corpus, "--clusters", 2).out.splitlines()[0] == "row,cluster"
    assert json.loads(cli("text", "cluster", corpus, "--json").out)["sizes"] == [31, 30, 30]
    assert "apple" in cli("text", "cluster", corpus, "-o", tmp_path / "topics.html").out
    assert "Typical documents" in (tmp_path / "topics.html").read_text()


@pytest.mark.parametrize(
    ("options", "count"),
    [
        ("--weights tfidf", ("nodes", 91)),
        ("--nodes words --max-words 7", ("nodes", 7)),
        ("--construction sentence", ("hyperedges", 180)),
        ("--construction window --size 15 --tumbling", ("hyperedges", 90)),
        ("--construction knn --k 2 --vectors v.npy", ("incidences", 273)),
    ],
)
def test_text_build_output_is_readable_by_describe(cli, corpus, tmp_path, monkeypatch, options, count):
    monkeypatch.chdir(tmp_path)
    np.save("v.npy", np.random.default_rng(0).random((91, 3)))
    assert cli("text", "build", corpus, *options.split(), "-o", "out.hif.json").status == 0
    assert json.loads(cli("describe", "out.hif.json", "--json").out)[count[0]] == count[1]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("classify", "--label"),
        ("classify --label nope", "'Review', 'Kind'"),
        ("classify --label kind --lda", "--lda does not apply"),
        ("classify --label kind --method zhou --explain", "--explain"),
        ("classify --label kind --text kind", "both"),
        ("classify --load corpus.csv", "not a model"),
        ("cluster -o corpus.csv", "never overwritten"),
        ("cluster --clusters 200", "too few"),
        ("build --construction knn", "--vectors"),
        ("build --size 3", "--size does not apply"),
    ],
)
def test_text_commands_reject_invalid_input(cli, corpus, tmp_path, monkeypatch, words, cause):
    monkeypatch.chdir(tmp_path)
    result = cli("text", *words.split(), corpus)
    assert result.status == 2
    assert cause in result.err


@pytest.mark.parametrize(
    ("name", "content", "options"),
    [
        ("a.csv", b'text,label\n"caf\xc3\xa9, ""x""",1\n\n,\nb,\n\n', {}),
        ("a.csv", b'id,text,label\n0,"caf\xc3\xa9, ""x""",1\n  \n1,,\n2,b,\n', {}),
        ("a.csv", b'Export\r\n\r\nText;Label\r\n"caf\xe9, ""x""";1\r\n;\r\nb;\r\n', {"encoding": "cp1252"}),
        ("a.tsv", b'label\ttext\n1\tcaf\xc3\xa9, "x"\n\t\n\tb\n', {}),
        ("a.jsonl", b'{"text": "caf\\u00e9, \\"x\\"", "label": "1"}\n{}\n{"text": "b", "label": ""}\n', {}),
    ],
)
def test_read_corpus_keeps_empty_rows_and_skips_blank_lines(tmp_path, name, content, options):
    (tmp_path / name).write_bytes(content)
    actual = read_corpus(tmp_path / name, **options)
    assert (actual.texts, actual.labels) == (['café, "x"', "", "b"], ["1", None, None])


def test_read_corpus_keeps_empty_sheet_rows(tmp_path):
    hr.io.write_table(pl.DataFrame({"text": ["a", None, "b"]}), tmp_path / "a.xlsx")
    assert read_corpus(tmp_path / "a.xlsx").texts == ["a", "", "b"]


def test_directory_corpus_is_labeled_by_subdirectory(cli, tmp_path):
    files = {"food/1.txt": "red wine", "food/deep/2": "", "new.TXT": "wine", "sport/3.md": "\ufeffgoal"}
    for name, text in {**files, ".git/x": "hidden", "food/a.png": "\0"}.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    actual = read_corpus(tmp_path)
    assert (actual.files, actual.texts) == (list(files), ["red wine", "", "wine", "goal"])
    assert actual.labels == ["food", "food", None, "sport"]
    assert pl.read_csv(io.StringIO(cli("text", "classify", tmp_path).out)).row(2)[1::2] == ("food", "new.TXT")
    assert "never overwritten" in cli("text", "build", tmp_path, "-o", tmp_path / "new.TXT").err
    (tmp_path / "old.txt").write_bytes(b"caf\xe9")
    assert "old.txt, line 1" in cli("text", "cluster", tmp_path).err
