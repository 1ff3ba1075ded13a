import csv
import io
import json

import pytest

GROUPS = "gin tonic\n" * 10 + "".join(f"{a} {b}\n" for a in "abcde" for b in "vwxyz") + "gin\n"


@pytest.fixture
def data(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "groups.txt").write_text(GROUPS)
    (tmp_path / "list.txt").write_text("gin\n tonic \n\nrum\n")
    return "groups.txt"


def parse_table(result):
    assert result.status == 0, result.err
    return list(csv.reader(io.StringIO(result.out)))


@pytest.mark.parametrize(
    ("arguments", "header", "first_cells"),
    [
        ("patterns", "members,size,count,expected,lift,q_value", ["gin;tonic", "2", "10"]),
        ("patterns --all --min-count 6", "members,size,count", ["gin", "1", "11"]),
        (
            "patterns --rules --min-confidence 1",
            "given,node,count,support,confidence,lift",
            ["tonic", "gin", "10"],
        ),
        ("patterns --all --transpose --max-length 2", "members,size,count", ["0", "1", "2"]),
        ("recommend --given gin", "query,rank,node,probability,count", ["0", "1", "tonic"]),
        ("match --query list.txt", "edge,size,overlap,expected,p_value,q_value,members", ["0", "2", "2"]),
        ("outliers", "edge,score,members,node", ["10"]),
    ],
)
def test_table_json_and_summary(cli, data, arguments, header, first_cells):
    command, *options = arguments.split()
    table = parse_table(cli(command, data, *options))
    assert table[0] == header.split(",")
    assert table[1][: len(first_cells)] == first_cells
    assert list(json.loads(cli(command, data, *options, "--json").out)["best"][0]) == table[0]
    assert table[0][-1] in cli(command, data, *options, "-o", "result.csv").out


def test_saved_recommender_answers_a_file_of_queries(cli, data):
    fitted = cli("recommend", data, "--queries", "list.txt", "--top", 1, "--save", "model.safetensors")
    assert [row[:3] for row in parse_table(fitted)[1:]] == [
        ["0", "1", "tonic"],
        ["1", "1", "gin"],
        ["2", "1", "gin"],
    ]
    assert all(text in fitted.err for text in ("'rum'", "popularity", "best simple scorer"))
    assert (
        cli("recommend", "--load", "model.safetensors", "--queries", "list.txt", "--top", 1).out == fitted.out
    )


def test_background_changes_the_expected_overlap(cli, data, tmp_path):
    (tmp_path / "background.txt").write_text("\n".join(["gin", "tonic", "rum", *map(str, range(97))]))
    table = parse_table(cli("match", data, "--query", "list.txt", "--background", "background.txt"))
    assert float(table[1][3]) == pytest.approx(2 * 3 / 100)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("patterns --all --rules", "do not go together"),
        ("patterns --all --fdr 0.1", "--fdr does not apply to --all"),
        ("patterns --max-length 1", "--max-length must be at least 2"),
        ("patterns --all --max-itemsets 3", "set --max-length"),
        ("recommend", "--given"),
        ("recommend --given rum", "no node called 'rum'"),
        ("recommend --given ,", "names no member"),
        ("recommend --given gin --queries list.txt", "do not go together"),
        ("recommend --given gin --load list.txt", "not a model"),
        ("recommend --given gin --save groups.txt", "never overwritten"),
        ("match --query absent.txt", "absent.txt"),
        ("match --query list.txt --exclude [gt]*", "No id of the query"),
    ],
)
def test_usage_errors(cli, data, arguments, message):
    command, *options = arguments.split()
    result = cli(command, data, *options)
    assert result.status == 2
    assert message in result.err
