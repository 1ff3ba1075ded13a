"""The cleaning options, several inputs, and the user's columns in results."""

import json

import pytest

import hedgerow as hr

SALES = """order,date,shop,product_id,product_name,aisle
1,2020-01-05,north,11,tea,drinks
1,2020-01-05,north,12,jam,food
1,2020-01-05,north,13,bag,other
2,2020-12-31 18:00,south,11,tea,drinks
2,2020-12-31 18:00,south,14,JAM,food
3,2021-01-01,south,15,rye,food
4,,north,11,tea,drinks
4,,north,12,jam,food
"""


@pytest.fixture
def sales(tmp_path):
    path = tmp_path / "sales.csv"
    path.write_text(SALES)
    return path


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (["--until", "2020"], "tea jam bag\ntea JAM\n"),
        (["--since", "2020-12"], "tea JAM\nrye\n"),
        (["--where", "shop=south", "--where", "aisle=food"], "JAM\nrye\n"),
        (["--where", "order=3", "--where", "order=4"], "rye\ntea jam\n"),
        (["--max-size", "2", "--min-size", "2"], "tea JAM\ntea jam\n"),
        (["--min-degree", "2", "--min-size", "2"], "tea jam\ntea jam\n"),
        (["--ignore-case", "--exclude", "[BR]*"], "tea jam\n" * 3),
    ],
)
def test_option_selects_expected_edges(cli, sales, options, expected):
    assert cli("convert", sales, "-", *options).out == expected


def test_aliases_merge_nodes_and_are_never_overwritten(cli, sales, tmp_path):
    aliases = tmp_path / "aliases.csv"
    aliases.write_text("name,alias\njam,JAM\nfood,jam\nfood,rye\n")
    assert cli("convert", sales, "-", "--aliases", aliases).out == "tea food bag\ntea food\nfood\ntea food\n"
    assert "never overwritten" in cli("rank", sales, "--aliases", aliases, "-o", aliases).err


@pytest.mark.parametrize(
    ("options", "suggestion"),
    [
        (["--where", "shpo=north"], "shop"),
        (["--where", "shop=nort"], "north"),
        (["--exclude", "baag"], "bag"),
        (["--keep", "aile"], "aisle"),
        (["--time", "dates"], "date"),
    ],
)
def test_unknown_name_error_has_nearest_match(cli, sales, options, suggestion):
    result = cli("rank", sales, *options)
    assert (result.status, f"Did you mean {suggestion!r}" in result.err) == (2, True)


def test_result_has_id_columns_and_kept_columns_after_its_own(cli, sales):
    header, first, *_ = cli("rank", sales, "--keep", "aisle").out.splitlines()
    assert (header, first.split(",")[::2], first.split(",")[-1]) == (
        "node,score,product_id,aisle",
        ["tea", "11"],
        "drinks",
    )


def test_read_features_skips_id_columns_that_a_result_carries(cli, sales, tmp_path):
    cli("rank", sales, "-o", tmp_path / "scores.csv")
    assert hr.io.read_features(tmp_path / "scores.csv", hr.read(sales)).shape == (5, 1)


def test_command_reads_several_inputs_and_never_overwrites_match_of_glob(cli, sales, tmp_path):
    other = tmp_path / "sales2.csv"
    other.write_text(SALES.splitlines()[0] + "\n5,,north,11,tea,drinks\n3,2021-01-01,south,15,rye,food\n")
    assert json.loads(cli("describe", sales, other, "--json").out)["hyperedges"] == 5
    assert "never overwritten" in cli("convert", tmp_path / "sales*.csv", other).err


def test_text_result_has_id_column_of_each_document(cli, tmp_path):
    path = tmp_path / "tickets.csv"
    texts = ["printer jam paper", "printer paper tray", "password login reset", "login password lost"]
    path.write_text(
        "TicketID,owner,text\n" + "".join(f"00{index},ann,{text}\n" for index, text in enumerate(texts))
    )
    header, first, *_ = cli("text", "cluster", path, "--clusters", 2, "--keep", "owner").out.splitlines()
    assert (header, first.split(",")[2:]) == ("row,cluster,TicketID,owner", ["000", "ann"])
