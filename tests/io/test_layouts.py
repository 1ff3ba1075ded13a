"""Each layout, generated from seeded random edges and saved in several ways, is read back with no option."""

import csv
import io
import zipfile

import numpy as np
import polars as pl
import pytest

import hedgerow as hr

ITEMS = ["tea", "whole milk", "jam", "rye bread", "buns", "crème", "O'Neil oats", "soda", "rice", "figs"]


def make_edges(seed, names=ITEMS):
    rng = np.random.default_rng(seed)
    return [rng.choice(names, size, replace=False).tolist() for size in [*rng.integers(1, 6, 30), 5]]


def pad_row(edge, filler=""):
    return edge + [filler] * (5 - len(edge))


def quote_all(edge, quote="'"):
    return [quote + name.replace(quote, "\\" + quote) + quote for name in edge]


def make_list_layout(format_list):
    return lambda edges: [
        ["order", "items"],
        *([index, format_list(edge)] for index, edge in enumerate(edges)),
    ]


ITEM_HEADER = [f"Item {number}" for number in range(1, 6)]
TABLE_LAYOUTS = {
    "ragged": lambda edges: edges,
    "padded": lambda edges: list(map(pad_row, edges)),
    "ragged with ids": lambda edges: [[f"T{index}", *edge] for index, edge in enumerate(edges)],
    "padded with ids": lambda edges: [[index + 1, *pad_row(edge)] for index, edge in enumerate(edges)],
    "item header": lambda edges: [ITEM_HEADER, *map(pad_row, edges)],
    "item header and ids": lambda edges: [
        ["Transaction", *ITEM_HEADER],
        *([index, *pad_row(edge)] for index, edge in enumerate(edges)),
    ],
    "short item header": lambda edges: [ITEM_HEADER[:2], *edges],
    "padded with NA": lambda edges: [ITEM_HEADER, *(pad_row(edge, "NA") for edge in edges)],
    "header of pandas": lambda edges: [list(range(5)), *map(pad_row, edges)],
    "unquoted list": lambda edges: [
        ["order", "items"],
        *([index, *edge] for index, edge in enumerate(edges)),
    ],
    "one-hot": lambda edges: [ITEMS, *([int(name in edge) for name in ITEMS] for edge in edges)],
    "one-hot with ids": lambda edges: [
        ["", *ITEMS],
        *([index, *(name in edge for name in ITEMS)] for index, edge in enumerate(edges)),
    ],
    "matrix": lambda edges: [
        ["", *(f"club {index}" for index in range(len(edges)))],
        *([name, *(int(name in edge) for edge in edges)] for name in ITEMS),
    ],
    "matrix with totals": lambda edges: [*TABLE_LAYOUTS["matrix"](edges), ["Total", *map(len, edges)]],
    "id and list": lambda edges: [[f"G{index}", "|".join(edge)] for index, edge in enumerate(edges)],
    "unknown header": lambda edges: [
        ["Korb", "Waren"],
        *([f"K{index}", "|".join(edge)] for index, edge in enumerate(edges)),
    ],
    "rows without header": lambda edges: [[index, name] for index, edge in enumerate(edges) for name in edge],
    "plural header": lambda edges: [
        ["trans", "items"],
        *([index, name] for index, edge in enumerate(edges) for name in edge),
    ],
    "constant author": lambda edges: [
        ["commit", "author", "file"],
        *([f"c{index}", f"a{index % 3}", name] for index, edge in enumerate(edges) for name in edge),
    ],
    "mail": lambda edges: [
        ["From", "To", "Cc"],
        *([edge[0], ", ".join(edge[1:3]), ", ".join(edge[3:])] for edge in edges),
    ],
    "Python list": make_list_layout(repr),
    "Python set": make_list_layout(lambda edge: "{" + ", ".join(quote_all(edge)) + "}"),
    "frozenset": make_list_layout(lambda edge: "frozenset({" + ", ".join(quote_all(edge)) + "})"),
    "NumPy str": make_list_layout(lambda edge: str(np.array(edge))),
    "NumPy repr": make_list_layout(lambda edge: repr(np.array(edge))),
    "NumPy scalars": make_list_layout(lambda edge: repr(list(np.array(edge)))),
    "R vector": make_list_layout(
        lambda edge: f"c({', '.join(quote_all(edge, '"'))})" if edge[1:] else edge[0]
    ),
}


def format_rows(rows, sep=",", newline="\n"):
    text = io.StringIO()
    csv.writer(text, delimiter=sep, lineterminator=newline).writerows(rows)
    return text.getvalue()


SAVES = {
    "plain": lambda rows: ("a.csv", format_rows(rows)),
    "semicolons and CRLF": lambda rows: ("a.csv", "\ufeff" + format_rows(rows, ";", "\r\n")),
    "tabs in UTF-16": lambda rows: ("a.txt", format_rows(rows, "\t", "\r\n").encode("utf-16")),
    "title": lambda rows: ("a.csv", "Sales in May\nExported on Monday\n\n" + format_rows(rows)),
    "uppercase header": lambda rows: (
        "A.CSV",
        format_rows([[cell if cell in ITEMS else str(cell).upper() for cell in rows[0]], *rows[1:]]),
    ),
}


def to_sets(H):
    return list(map(set, H.to_edges()))


@pytest.mark.parametrize("save", SAVES)
@pytest.mark.parametrize("layout", TABLE_LAYOUTS)
def test_read_recovers_edges_of_each_layout(write_file, layout, save):
    for seed in range(3):
        edges = make_edges(seed)
        rows = TABLE_LAYOUTS[layout](edges)
        is_data_uppercased = save == "uppercase header" and layout == "id and list"
        H = hr.read(write_file(*SAVES["plain" if is_data_uppercased else save](rows)))
        assert to_sets(H) == list(map(set, edges))


@pytest.mark.parametrize("layout", ["padded", "padded with ids", "item header", "one-hot", "matrix"])
def test_read_recovers_edges_from_workbook(tmp_path, layout):
    import xlsxwriter

    edges = make_edges(0)
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as workbook:
        sheet = workbook.add_worksheet()
        for index, row in enumerate(TABLE_LAYOUTS[layout](edges)):
            sheet.write_row(index, 0, row)
    assert to_sets(hr.read(tmp_path / "a.xlsx")) == list(map(set, edges))


def format_pajek(edges, section):
    nodes = sorted({name for edge in edges for name in edge})
    lines = [f"*Vertices {len(nodes) + len(edges)} {len(nodes)}"]
    lines += [f'{number} "{name}" 0.1 0.2' for number, name in enumerate(nodes, 1)]
    lines.append(section)
    for number, name in enumerate(nodes, 1):
        owners = [len(nodes) + index for index, edge in enumerate(edges, 1) if name in edge]
        if section == "*Matrix":
            lines.append(" ".join(str(int(name in edge)) for edge in edges))
        elif section == "*edgeslist":
            lines.append(" ".join(map(str, [number, *owners])))
        else:
            lines += [f"{number} {owner}" for owner in owners]
    return "\n".join(lines)


def format_commits(edges, prefix):
    return "\n".join(
        f"commit {index:040x}\nAuthor: Ann <a@example.org>\nDate:   Tue Jan 9 10:00:00 2024 +0100\n\n"
        f"    Subject\n    \n    commit abcdef1 is in the body\n\n"
        + "".join(f"{prefix}{name}\n" for name in edge)
        for index, edge in enumerate(edges)
    )


def format_gaf(edges):
    rows = [
        f"DB\tP\t{name}\tenables\tGO:{index}\tR\tIDA" for index, edge in enumerate(edges) for name in edge
    ]
    return "\n".join(["!gaf-version: 2.2", *rows, "DB\tP\tother\tNOT|enables\tGO:0\tR\tIDA"])


TEXT_LAYOUTS = {
    **{
        f"Pajek {section}": lambda edges, section=section: format_pajek(edges, section)
        for section in ("*Edges", "*Arcs", "*edgeslist", "*Matrix")
    },
    **{
        f"Git {prefix!r}": lambda edges, prefix=prefix: format_commits(edges, prefix)
        for prefix in ("", "M\t", "3\t0\t", "R100\told\t")
    },
    "GAF": format_gaf,
    "Web of Science": lambda edges: (
        "FN Clarivate\nVR 1.0\n"
        + "".join(f"PT J\nAU {'\n   '.join(edge)}\nTI On\n   tea\nPY 2020\nER\n\n" for edge in edges)
        + "EF"
    ),
    "BibTeX": lambda edges: (
        "Scopus\nEXPORT DATE: today\n\n"
        + "".join(
            f"@ARTICLE{{ same,\nAuthor = {{{' and\n  '.join(edge)}}},\nEarly Access = {{{{x}}}},\n}}\n"
            for edge in edges
        )
    ),
}


@pytest.mark.parametrize("layout", TEXT_LAYOUTS)
@pytest.mark.parametrize(("newline", "encoding"), [("\n", "utf-8"), ("\r\n", "utf-16"), ("\r", "utf-8-sig")])
def test_read_recovers_edges_of_each_text_format(write_file, layout, newline, encoding):
    for seed in range(3):
        edges = make_edges(seed)
        content = TEXT_LAYOUTS[layout](edges).replace("\n", newline).encode(encoding)
        assert to_sets(hr.read(write_file("export.txt", content))) == list(map(set, edges))


@pytest.mark.parametrize("sep", [" ", ",", "\t"])
def test_hashtags_are_members_and_not_comments(write_file, sep):
    edges = make_edges(0, [f"#tag{number}" for number in range(8)])
    assert to_sets(hr.read(write_file("a.txt", "# My posts\n" + "\n".join(map(sep.join, edges))))) == list(
        map(set, edges)
    )


def test_git_log_gives_times_authors_and_unescaped_paths(write_file):
    H = hr.read(write_file("log", format_commits([['"caf\\303\\251.md"', "a.py"]], "")))
    assert (H.to_edges(), str(H.times[0])[:16]) == ([["café.md", "a.py"]], "2024-01-09T09:00")
    assert (H.edge_attrs["author"].tolist(), H.edge_attrs["title"].tolist()) == (["Ann"], ["Subject"])
    oneline = "abcdef1 Add a parser\nsrc/a.py\nsrc/b.py\nabcdef2 Fix it\nsrc/a.py\n"
    assert hr.read(write_file("log", oneline)).to_edges() == [["src/a.py", "src/b.py"], ["src/a.py"]]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", "abcdef1\nsrc/a.py\n\nabcdef2\nsrc/a.py\nb.md\n\nabcdef3\nb.md\n"),
        ("a.txt", "src/a.py\n\nsrc/a.py\nb.md\n\nb.md\n"),
        ("a.txt", "g1: src/a.py\ng2: src/a.py, b.md\ng3: b.md\n"),
        ("a.csv", "src/a.py\nsrc/a.py,b.md\nb.md\n"),
    ],
)
def test_read_recovers_edges_that_mostly_have_one_member(write_file, name, text):
    assert hr.read(write_file(name, text)).to_edges() == [["src/a.py"], ["src/a.py", "b.md"], ["b.md"]]


def test_headerless_column_of_quoted_lists_is_split(write_file):
    assert hr.read(write_file("a.csv", '"tea,jam"\n"jam,rye"\ntea\n')).sizes.tolist() == [2, 2, 1]


def test_headerless_tab_separated_records_are_read_by_their_list_column(write_file):
    assert hr.read(write_file("a.txt", "x\ta;b\tg1\nx\tb;c\tg2\ny\ta\tg3\n")).to_edges() == [
        ["a", "b"],
        ["b", "c"],
        ["a"],
    ]


def test_edge_list_gives_weighted_pairs_and_keeps_commas_in_names(write_file):
    H = hr.read(write_file("a.csv", 'Source,Target,Weight\n"Lee, K.",Wu,2\nWu,Fox,3\n'))
    assert (H.to_edges(), H.edge_weights.tolist()) == ([["Lee, K.", "Wu"], ["Wu", "Fox"]], [2, 3])


def test_group_and_members_accept_several_columns(write_file):
    path = write_file("a.csv", "who,day,what,also\n1,Mon,tea,jam\n1,Mon,rye,\n1,Tue,tea,\n")
    assert hr.read(path, group="who,day", member="what").to_edges() == [["tea", "rye"], ["tea"]]
    for members in ("what,also", "what..also", ["what", "also"]):
        assert hr.read(path, members=members).to_edges() == [["tea", "jam"], ["rye"], ["tea"]]


def test_gmt_without_descriptions_keeps_second_column(write_file):
    assert hr.read(write_file("a.gmt", "S1\tA\tB\nS2\tB\tC\nS3\tC\tA\n")).sizes.tolist() == [2, 2, 2]


def test_no_header_numbers_empty_columns_too(write_file):
    H = hr.read(write_file("a.tsv", "a\t\tG1\nb\t\tG1\n"), no_header=True, group=3, member=1)
    assert H.to_edges() == [["a", "b"]]


def test_list_of_decimals_keeps_their_text(write_file):
    assert hr.read(write_file("a.csv", 'order,items\n1,"[1.10, 1.1, 2]"\n')).to_edges() == [
        ["1.10", "1.1", "2"]
    ]


def test_abbreviated_numpy_list_raises(write_file):
    with pytest.raises(hr.InputError, match=r"line 2: .*abbreviated"):
        hr.read(write_file("a.csv", f'order,items\n1,"{np.arange(2000)}"\n'))


def test_containers_give_same_hypergraph(tmp_path):
    frame = pl.DataFrame({"order": [1, 1, 2], "item": ["tea", "jam", "tea"]})
    frame.write_ipc(tmp_path / "a.arrow")
    frame.write_ipc_stream(tmp_path / "stream")
    frame.write_parquet(tmp_path / "parts", partition_by="order")
    (tmp_path / "parts" / "_SUCCESS").touch()
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("README.txt", "Sales")
        archive.writestr("data/1.csv", frame[:1].write_csv())
        archive.writestr("data/2.csv", frame[1:].write_csv())
    for name in ("a.arrow", "stream", "parts", "a.zip"):
        assert hr.read(tmp_path / name).to_edges() == [["tea", "jam"], ["tea"]], name


def test_read_accepts_frames_and_graphs():
    import igraph
    import pandas as pd

    columns = {"tea": [True, True, False], "jam": [True, False, True]}
    for frame in pl.DataFrame(columns), pd.DataFrame(columns), pd.DataFrame(columns).astype(int):
        assert hr.read(frame).to_edges() == [["tea", "jam"], ["tea"], ["jam"]]
    assert hr.read(igraph.Graph.Bipartite([0, 0, 1], [(0, 2), (1, 2)])).to_edges() == [[0, 1]]
    with pytest.raises(hr.InputError, match="from_edges"):
        hr.read([["a", "b"]])
