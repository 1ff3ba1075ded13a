"""Tables as people save them."""

import csv
import io
import zipfile
from datetime import datetime

import numpy as np
import polars as pl
import pytest

import hedgerow as hr

PLAIN = "order,item\n1,007\n1,NA\n2,NA\n"


@pytest.mark.parametrize(
    "text",
    [
        *(PLAIN.replace(",", sep) for sep in ",;\t|"),
        "\ufeff" + PLAIN.replace("\n", "\r\n"),
        "Sales in May\nExported by Ann, 2024\n\n" + PLAIN,
        "Sales,\n,\n" + PLAIN.replace("\n2", "\n,\n\n2") + ",\n",
        PLAIN.encode("utf-16"),
        "sep=;\n" + PLAIN.replace(",", ";"),
        " Order No. , ITEM \n1, 007\n1, NA\n2, NA",
        'item,note,order\n"007","two\nlines",1\nNA,,1\nNA,"say ""hi""",2\n',
        ",order,item\n0,1,007\n1,1,NA\n2,2,NA\n",
        PLAIN.replace("\n2", "\norder,item\n2"),
    ],
)
def test_csv_dialects_give_same_hypergraph(write_file, text):
    H = hr.read(write_file("a.csv", text))
    assert (H.edge_ids.tolist(), H.to_edges()) == ([1, 2], [["007", "NA"], ["NA"]])


@pytest.mark.parametrize(
    ("cell", "members"),
    [
        ("a; b", ["a", "b"]),
        ("a|b", ["a", "b"]),
        ("a, b", ["a", "b"]),
        ('["a", "b,c"]', ["a", "b,c"]),
        ("['a', \"O'Neil\"]", ["a", "O'Neil"]),
        ("Smith, J.; Lee, K.", ["Smith, J.", "Lee, K."]),
        ("Smith, J., Lee, K.-H.", ["Smith, J.", "Lee, K.-H."]),
        ("Jo Smith, Kim Lee and A. Wu", ["Jo Smith", "Kim Lee", "A. Wu"]),
        ("Smith, John and Lee, Kim", ["Smith, John", "Lee, Kim"]),
    ],
)
def test_list_parser_infers_member_delimiter(write_file, cell, members):
    text = io.StringIO()
    csv.writer(text).writerows([["title", "authors"], ["On tea", cell]])
    assert hr.read(write_file("a.csv", text.getvalue())).to_edges() == [members]


@pytest.mark.parametrize(
    "date", ["2024-01-31", "31/01/2024", "1/31/24", "31.01.2024", "Jan 31st, 2024", "31-Jan-24"]
)
def test_date_parser_accepts_common_formats(write_file, date):
    H = hr.read(write_file("a.csv", f'members,when\na;b,"{date}"\n'), time="when")
    assert H.times.tolist() == [datetime(2024, 1, 31)]


@pytest.mark.parametrize(
    ("text", "options", "message", "remedy"),
    [
        (
            "members,t\na;b,01/02/2024\n",
            {"time": "t"},
            "line 2: '01/02/2024'.*date_format",
            {"date_format": "%d/%m/%Y"},
        ),
        ("members;w\na|b;1,234\n", {"weight": "w"}, "line 2: '1,234'.*decimal=", {"decimal": ","}),
        ("members\na;b\nc;d\ne|f\n", {}, "line 4: 'e|f'.*member_sep", {"member_sep": ";"}),
        ("x,y\n1,2\n", {}, "'x', 'y'(?s:.*)group='x' member='y'", {"group": "x", "member": "y"}),
        (
            "order,item\n1,a\n\n2,\n",
            {},
            "line 4: The id in column 'item'.*drop_missing=True",
            {"drop_missing": True},
        ),
        (b"order,item\n1,caf\xe9\n", {}, "line 2: .*encoding=", {"encoding": "cp1252"}),
        (PLAIN.encode("utf-16-le"), {}, "encoding=", {"encoding": "utf-16-le"}),
    ],
)
def test_ambiguity_error_names_parameter_that_resolves_it(write_file, text, options, message, remedy):
    path = write_file("a.csv", text)
    with pytest.raises(hr.InputError, match=f"a.csv.*{message}"):
        hr.read(path, **options)
    assert hr.read(path, **options, **remedy).n_edges > 0


def test_number_parser_accepts_decimal_commas(write_file):
    H = hr.read(write_file("a.csv", "members;weight\na|b;1,5\nb|c;1.234,25 €\n"))
    assert H.edge_weights.tolist() == [1.5, 1234.25]


def test_parquet_with_lists_categories_and_integers_turned_float(tmp_path):
    path = tmp_path / "a.parquet"
    pl.DataFrame({"members": [["a", "b"], None, ["b"]]}).write_parquet(path)
    assert hr.read(path).to_edges() == [["a", "b"], [], ["b"]]
    pl.DataFrame({"group": pl.Series(["x", "x"], dtype=pl.Categorical), "member": [1.0, 2.0]}).write_parquet(
        path
    )
    assert repr(hr.read(path).to_edges()) == "[[1, 2]]"


def test_read_infers_columns_of_scopus_export(write_file):
    text = (
        '\ufeff"Authors","Author full names","Author(s) ID","Title","Year","DOI","Author Keywords","EID"\r\n'
        '"Smith, J.; Lee, K.","Smith, Jo (1); Lee, Kim (2)","1; 2","On ""tea""","2021","10.1/a","a; b","s-1"\r\n'
        '"Lee, K.","Lee, Kim (2)","2","Editorial","2022","","","s-2"\r\n'
        '"[No author name available]","","","Editorial","2022","","","s-3"\r\n'
    )
    H = hr.read(write_file("scopus.csv", text))
    assert (H.to_edges(), H.times.tolist()) == (
        [["Smith, J.", "Lee, K."], ["Lee, K."], []],
        [2021, 2022, 2022],
    )


def test_excel_reader_skips_title_and_totals(tmp_path):
    import xlsxwriter

    with xlsxwriter.Workbook(tmp_path / "till.xlsx", {"default_date_format": "dd/mm/yyyy"}) as book:
        book.add_worksheet("About").write(0, 0, "Exported from the till")
        sheet = book.add_worksheet("Sales")
        day = datetime(2024, 2, 1)
        rows = [["Corner shop"], [], ["Receipt No.", "Date", "Item", "Qty", "Price"]]
        rows += [[101, day, "Tea", 1, 2.5], [101, day, "Milk", 2, 1], [], [102, day, "Tea", 1, 2.5]]
        for number, row in enumerate([*rows, ["Total", None, None, 4, 7]]):
            sheet.write_row(number, 1, row)
    H = hr.read(tmp_path / "till.xlsx")
    assert (H.edge_ids.tolist(), H.to_edges(), H.times.tolist()) == (
        [101, 102],
        [["Tea", "Milk"], ["Tea"]],
        [day] * 2,
    )


@pytest.mark.parametrize(
    "text", ["node,label\nb,x\n007,y\n", "007\ty\nb\tx\n", "Classes\n\nLabel;Node\ny;007\nx;b\n;a\n"]
)
def test_read_labels_aligns_rows_by_id(write_file, text):
    H = hr.Hypergraph.from_edges([["a", "b", "007"]])
    assert hr.io.read_labels(write_file("labels.csv", text), H).tolist() == [None, "x", "y"]


@pytest.mark.parametrize(
    ("text", "message"), [("zed,x", "line 3: .*'zed'"), ("a,y", "line 3: 'a'.*two different")]
)
def test_label_errors_name_the_id(write_file, text, message):
    with pytest.raises(hr.InputError, match=message):
        hr.io.read_labels(
            write_file("labels.csv", f"node,label\na,x\n{text}\n"), hr.Hypergraph.from_edges([["a"]])
        )


def test_read_features_aligns_rows_by_id(write_file, tmp_path):
    H = hr.Hypergraph.from_edges([[2, 0, 1]])
    X = hr.io.read_features(write_file("f.csv", "id;size;kind\n0;1,5;a\n1;;b\n2;2,5;a\n"), H)
    assert X.tolist() == [[2.5, 1, 0], [1.5, 1, 0], [2, 0, 1]]
    np.save(tmp_path / "f.npy", np.array([[10], [11], [12]]))
    assert hr.io.read_features(tmp_path / "f.npy", H).tolist() == [[12], [10], [11]]


NAMES = ["=1+1", "@SUM(A1)", "-2+3", "+cmd|x", "'=1", "@alice", "-5", "O'Neil"]


def test_formulas_stay_text_in_csv(tmp_path):
    frame = pl.DataFrame({"=head": NAMES})
    hr.io.write_table(frame, tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_text() == hr.io.to_csv(frame)
    assert hr.io.to_csv(frame).split() == ["'=head", *("'" + name for name in NAMES[:5]), *NAMES[5:]]
    assert hr.io.read_table(tmp_path / "a.csv").equals(frame)


@pytest.mark.parametrize("options", [{"shape": "groups"}, {"format": "lines"}, {"format": "matrix"}])
def test_formulas_stay_text_in_every_kind_of_csv(tmp_path, options):
    H = hr.Hypergraph.from_edges([[name] for name in NAMES] + [NAMES])
    hr.write(H, tmp_path / "a.csv", **options)
    cells = {cell for row in csv.reader((tmp_path / "a.csv").read_text().splitlines()) for cell in row}
    assert {cell for cell in cells if cell[0] in "=+-@"} <= {"@alice", "-5"}
    assert hr.read(tmp_path / "a.csv", format=options.get("format")).to_edges() == H.to_edges()


def test_formulas_stay_text_in_excel(tmp_path):
    frame = pl.DataFrame({"node": NAMES})
    hr.io.write_table(frame, tmp_path / "a.xlsx")
    assert b"<f>" not in zipfile.ZipFile(tmp_path / "a.xlsx").read("xl/worksheets/sheet1.xml")
    assert hr.io.read_table(tmp_path / "a.xlsx").equals(frame)


def test_encoding_option_applies_to_label_file(cli, write_file):
    arguments = (
        "classify",
        write_file("a.txt", "a b\nb c\nc d\n"),
        "--labels",
        write_file("l.csv", b"a,caf\xe9\nd,th\xe9\n"),
    )
    assert "--encoding" in cli(*arguments).err
    assert "a,café" in cli(*arguments, "--encoding", "cp1252").out


def test_serial_days_have_note_and_overrides(write_file):
    path = write_file("a.csv", "members,date\na;b,30000\nb;c,30001\n")
    H = hr.read(path)
    assert H.times.tolist() == [datetime(1982, 2, 18), datetime(1982, 2, 19)]
    assert "date_format='number'" in " ".join(H.notes)
    assert hr.read(path, date_format="number").times.tolist() == [30000, 30001]
    path = write_file("b.csv", "members,date\na;b,24000\nb;c,30000\n")
    assert "date_format='serial'" in " ".join(hr.read(path).notes)
    assert hr.read(path, date_format="serial").times.tolist() == [
        datetime(1965, 9, 15),
        datetime(1982, 2, 18),
    ]


def test_long_cell_is_read_without_changing_csv_field_limit(write_file):
    limit = csv.field_size_limit()
    frame = hr.io.read_table(write_file("a.csv", f"text,label\n{'x' * (limit + 1)},a\n"))
    assert len(frame["text"][0]) == limit + 1
    assert csv.field_size_limit() == limit


def test_row_error_carries_path_line_and_parameter(write_file):
    path = write_file("a.csv", "order,item\n1,a\n\n2,\n")
    with pytest.raises(hr.InputError) as caught:
        hr.read(path)
    assert (caught.value.path, caught.value.line, caught.value.parameter) == (str(path), 4, "drop_missing")


def test_notes_name_parameters_in_python_and_options_in_commands(cli, write_file):
    path = write_file("a.csv", "members\na;b\n")
    assert "(member_sep decides)" in " ".join(hr.read(path).notes)
    result = cli("describe", path, "--json")
    assert "(--member-sep decides)" in result.out
    assert "(--member-sep decides)" in result.err


def test_read_features_splits_list_column(tmp_path):
    pl.DataFrame({"node": ["b", "a", "c"], "x": [[1.0, 2.0], [3.0, 6.0], None]}).write_parquet(
        tmp_path / "f.parquet"
    )
    X = hr.io.read_features(tmp_path / "f.parquet", hr.Hypergraph.from_edges([["a", "b", "c"]]))
    assert X.tolist() == [[3, 6], [1, 2], [2, 4]]


def test_read_labels_raises_if_text_matches_two_nodes(write_file):
    with pytest.raises(hr.InputError, match="either of two nodes"):
        hr.io.read_labels(write_file("l.csv", "node,label\n2,x\n"), hr.Hypergraph.from_edges([[2, "2"]]))
