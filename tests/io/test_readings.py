"""The choice among readings, damaged rows, and missing or doubtful values."""

import re
import shlex
from datetime import datetime

import numpy as np
import pytest

import hedgerow as hr


def test_one_stray_semicolon_does_not_choose_delimiter(write_file):
    lines = ["tea,jam,rye"] * 5000 + ["tea,M&amp;M"]
    for name, text in (
        ("a.txt", "\n".join(lines)),
        ("a.csv", "items\n" + "\n".join(f'"{line}"' for line in lines)),
    ):
        assert hr.read(write_file(name, text)).node_ids.tolist() == ["tea", "jam", "rye", "M&amp;M"]


def test_delimiter_is_chosen_by_rows_beyond_the_first_megabyte(write_file):
    text = "Alder, A.\nBirch, B.\n" * 60_000 + "Alder, A.; Birch, B.\n"
    assert hr.read(write_file("a.txt", text)).node_ids.tolist() == ["Alder, A.", "Birch, B."]


def test_note_gives_options_that_reproduce_reading(cli, write_file):
    path = write_file("a.csv", "1,tea,jam\n2,jam\n3,rye,tea,jam\n")
    inferred = cli("convert", path, "-")
    options = shlex.split(re.search(r"amounts to (.*)\.", inferred.err)[1])
    assert options == ["--format", "lines", "--group", "1"]
    assert cli("convert", path, "-", *options).out == inferred.out == "tea jam\njam\ntea jam rye\n"


@pytest.mark.parametrize(
    "text",
    [
        "who,when,what\n"
        + "".join(f"m{index % 7},2020-01-0{index % 3 + 1},p{index % 5}\n" for index in range(30)),
        "x,y\n" + "".join(f"a{index // 3},{'' if index == 4 else f'b{index % 5}'}\n" for index in range(30)),
        "order,items\n" + "".join(f"{index},p{index % 3} q{index % 4}\n" for index in range(30)),
        "chess,golf,who\n1,0,ann\n1,1,bo\n0,1,cy\n",
        "a,b\nann,bo\nbo,cy\ncy,ann\n",
        "1,0,1\n0,1,1\n1,1,0\n0,0,1\n",
    ],
)
def test_each_suggested_reading_runs_and_has_stated_counts(cli, write_file, text):
    path = write_file("a.csv", text)
    result = cli("describe", path)
    suggestions = re.findall(r"\n  (--.*)\n +(\d+) nodes? in (\d+) group", result.err)
    assert (result.status, 1 <= len(suggestions) <= 3) == (2, True), result.err
    for options, node_count, edge_count in suggestions:
        assert re.match(
            rf"Nodes +{node_count}\nGroups +{edge_count}\n", cli("describe", path, *shlex.split(options)).out
        )


def test_tagged_records_of_unknown_format_are_refused(write_file):
    text = "".join(
        f"%A Author{index}\n%T Title{index} word{index}\n%D {2000 + index}\n\n" for index in range(9)
    )
    with pytest.raises(hr.InputError, match="field tags"):
        hr.read(write_file("a.txt", text))


def test_table_of_measurements_is_refused(write_file):
    rows = np.random.default_rng(0).integers(10, 40, (50, 4)) / 10
    with pytest.raises(hr.InputError, match="not clear"):
        hr.read(write_file("a.csv", "\n".join(",".join(map(str, row)) for row in rows)))


@pytest.mark.parametrize("title", ['"On "Tea" and jam"', "Tea, jam", '"Unclosed'])
def test_damaged_unused_cell_does_not_stop_reading(write_file, title):
    rows = [f"{index},A. Lee; B. Wu,{text},2020" for index, text in enumerate(["One", title, '"Three"'])]
    H = hr.read(write_file("a.csv", "\n".join(["id,authors,note,year", *rows])))
    assert (H.to_edges(), H.times.tolist()) == ([["A. Lee", "B. Wu"]] * 3, [2020] * 3)
    assert "line 3" in " ".join(H.notes)


@pytest.mark.parametrize(
    "text",
    [
        '"order","item"\n1,"tea"\n1,NA\n1,"jam"\n2,NA\n2,"tea"\nNA,"rye"\n',
        "order,item\n1,tea\n1,\\N\n1,jam\n2,#N/A\n2,tea\n\\N,rye\n",
        "order,item,price\n1,tea,1\n1,NULL,NULL\n1,jam,2\n2,tea,1\n",
    ],
)
def test_markers_are_missing_where_file_shows_it(write_file, text):
    H = hr.read(write_file("a.csv", text))
    assert (H.edge_ids.tolist(), H.node_ids.tolist(), H.sizes.tolist()) == ([1, 2], ["tea", "jam"], [2, 1])


def test_doubtful_marker_that_would_be_busiest_requires_na_values(write_file):
    path = write_file(
        "a.csv", "order,item\n" + "".join(f"{index},NA\n{index},p{index}\n" for index in range(4))
    )
    with pytest.raises(hr.InputError, match=r"busiest node.*na_values='NA'"):
        hr.read(path)
    assert (hr.read(path, na_values="NA").n_nodes, hr.read(path, na_values="none").n_nodes) == (4, 5)


def test_doubtful_label_requires_na_values(write_file):
    H = hr.Hypergraph.from_edges([["a", "b", "c"]])
    path = write_file("labels.csv", "node,label\na,EU\nb,NA\nc,#N/A\n")
    with pytest.raises(hr.InputError, match="would be a class"):
        hr.io.read_labels(path, H)
    assert hr.io.read_labels(path, H, na_values="#N/A").tolist() == ["EU", "NA", None]


@pytest.mark.parametrize("suffix", [".hif.json", ".csv", ".parquet"])
@pytest.mark.parametrize("time", ["2020", "2020-03-01"])
def test_missing_time_costs_only_its_edge_and_round_trips(write_file, tmp_path, time, suffix):
    H = hr.read(write_file("a.csv", f"members,date\na;b,{time}\nb;c,NA\n"))
    assert (H.times != H.times).tolist() == [False, True]
    hr.write(H, tmp_path / f"copy{suffix}")
    copy = hr.read(tmp_path / f"copy{suffix}")
    assert (np.array_equal(copy.times, H.times, equal_nan=True), dict(copy.edge_attrs)) == (True, {})


@pytest.mark.parametrize("scale", [1, 1000, 10**9])
def test_unix_times_become_dates(write_file, scale):
    path = write_file("a.csv", f"members,timestamp\na;b,{1_600_000_000 * scale}\n")
    assert hr.read(path).times.tolist() == [datetime(2020, 9, 13, 12, 26, 40)]
    assert hr.read(path, date_format="number").times.tolist() == [1_600_000_000 * scale]
    assert hr.read(path, time="none").times is None


def test_two_digit_year_at_either_end_is_not_guessed(write_file):
    path = write_file("a.csv", "members,date\na;b,24-01-15\nb;c,23-12-31\n")
    with pytest.raises(hr.InputError, match="date_format='%y-%m-%d'"):
        hr.read(path, time="date")
    assert hr.read(path, date_format="%y-%m-%d").times[0] == np.datetime64("2024-01-15")


@pytest.mark.parametrize("cell", ["#DIV/0!", "heavy"])
def test_bad_weight_raises_with_line(write_file, cell):
    path = write_file("a.csv", f"order,item,weight\n1,a,2\n1,b,{cell}\n2,a,3\n")
    with pytest.raises(hr.InputError, match=r"line 3: .*weight='none'"):
        hr.read(path)
    assert hr.read(path, weight="none").incidence_weights is None


def test_weight_that_is_constant_for_each_node_is_attribute(write_file):
    path = write_file("a.csv", "order,item,Weight\n1,tea,1\n1,piano,300\n2,tea,1\n3,tea,1\n")
    H = hr.read(path)
    assert (H.incidence_weights, H.node_attrs["Weight"].tolist()) == (None, [1, 300])
    assert hr.read(path, weight="Weight").incidence_weights.tolist() == [1, 300, 1, 1]


def test_records_with_timestamps_are_not_read_as_baskets(write_file):
    text = "".join(
        f"ann {i % 3}\t2020-01-02 07:{i:02}:00\tbo {i % 4}\t{900 + 7 * i % 31}\n" for i in range(30)
    )
    path = write_file("mail.txt", text)
    with pytest.raises(hr.InputError, match="no_header"):
        hr.read(path)
    assert hr.read(path, no_header=True, members="1,3").n_nodes == 7


def test_list_column_wins_over_unique_descriptions(write_file):
    rows = [f"talk {i},event {i % 3},\"['t{i % 4}', 't{4 + i % 5}']\"\n" for i in range(30)]
    H = hr.read(write_file("talks.csv", "description,event,tags\n" + "".join(rows)))
    assert (H.n_edges, H.to_edges()[0]) == (30, ["t0", "t4"])


def test_pubmed_person_after_collective_is_split(write_file):
    text = 'Title,Authors\nA,"Alder A, Birch BC; OAK Investigators, van Elm J; Fir Group."\nB,"Alder A, Yew Y."\n'
    expected = ["Alder A", "Birch BC", "OAK Investigators", "van Elm J", "Fir Group"]
    assert hr.read(write_file("a.csv", text)).to_edges()[0] == expected
