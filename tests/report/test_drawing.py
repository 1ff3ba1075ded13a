import json
import re
from collections import Counter
from xml.etree import ElementTree

import numpy as np
import pytest

import hedgerow as hr
from hedgerow.core.runtime.html_repr import HTMLReprMixin
from hedgerow.plotting import layout as drawing_layout
from hedgerow.plotting.diagram import build_diagram
from hedgerow.plotting.palette import PALETTE
from hedgerow.plotting.selection import select_subgraph
from hedgerow.plotting.upset import count_intersections


def find_texts(drawing, tag):
    return [each.text for each in ElementTree.fromstring(drawing.svg).iterfind(f".//{{*}}{tag}")]


def test_auto_style_uses_outlines_only_for_few_edges():
    few = hr.report.draw(
        hr.Hypergraph.from_edges([["a", "b", "c"], ["c", "d"], ["d"], ["b", "a", "c"]], nodes=["z"])
    )
    assert (few.style, few.svg.count('class="group"'), len(find_texts(few, "circle"))) == ("outlines", 3, 5)
    many = hr.report.draw(hr.example())
    assert (many.style, "Shown: " in many.caption) == ("bipartite", True)
    with pytest.raises(hr.LimitError, match="style='bipartite'"):
        hr.report.draw(hr.example(), style="outlines")


def test_outline_excludes_non_member_inside_convex_hull():
    points = np.array([[0, 0], [200, 0], [100, 200], [100, 70], [100, 0]], dtype=float)
    polygons, is_clear = drawing_layout.compute_outline(points[:4], np.arange(3), 15)
    assert (list(map(len, polygons)), is_clear) == ([2, 2], True)
    assert len(drawing_layout.compute_outline(points[:4], np.arange(4), 15)[0]) == 1
    assert not drawing_layout.compute_outline(points, np.arange(2), 15)[1]


@pytest.mark.parametrize("style", ["outlines", "bipartite", "upset"])
@pytest.mark.parametrize("edges", [[], [[]], [["a"]], [[2, "2"], [3]], [list(range(500))]])
def test_coordinates_are_finite_on_degenerate_input(edges, style):
    drawing = hr.report.draw(hr.Hypergraph.from_edges(edges), style=style)
    assert drawing.to_frame().height == sum(map(len, edges))
    assert not re.search(r"\b(nan|inf)\b", drawing.svg)


def test_markup_in_ids_is_escaped():
    name = '<script>"&\x1b'
    H = hr.Hypergraph.from_edges({name: [name, "b"]})
    for style in ("outlines", "bipartite"):
        assert '<script>"&\ufffd' in find_texts(hr.report.draw(H, node=name, style=style), "text")
    assert "<script>" not in H._repr_html_()
    assert "2 nodes" in H._repr_html_()


@pytest.fixture(scope="module")
def clubs():
    """250 people in five clubs, with a node attribute and an edge attribute."""
    rng = np.random.default_rng(0)
    incidence = rng.random((250, 5)) < 0.1
    incidence[np.arange(250), rng.integers(5, size=250)] = True
    return hr.Hypergraph.from_incidence(
        incidence,
        node_ids=[f"p{node}" for node in range(250)],
        edge_ids=[f"club {name}" for name in "ABCDE"],
        node_attrs={"side": ["north", "south"] * 125, "age": np.arange(250)},
        edge_attrs={"kind": ["lodge", "lodge", "caucus", None, "caucus"]},
    )


def get_signatures(H):
    return {
        node: tuple(np.flatnonzero(row)) for node, row in zip(H.node_ids, H.incidence.toarray(), strict=True)
    }


@pytest.mark.parametrize("style", ["auto", "outlines", "upset"])
def test_drawing_names_edges_and_keeps_every_node(clubs, style):
    drawing = hr.report.draw(clubs, style=style)
    signatures = get_signatures(clubs)
    markers = drawing.to_frame().group_by("marker").agg("node")["node"].to_list()
    assert all(len({signatures[node] for node in nodes}) == 1 for nodes in markers)
    assert sorted(map(len, markers)) == sorted(Counter(signatures.values()).values())
    texts = find_texts(drawing, "text")
    assert {str(len(nodes)) for nodes in markers if len(nodes) > 1} <= set(texts)
    for name, size in zip(clubs.edge_ids, clubs.sizes, strict=True):
        assert {name, str(size)} <= set(texts) if style == "upset" else f"{name} ({size})" in texts
    assert set(re.findall(r"p\d+", " ".join(find_texts(drawing, "title")))) == set(signatures)


def test_upset_matrix_marks_the_edges_of_each_bar(clubs):
    upset = count_intersections(select_subgraph(clubs))
    signatures = list(get_signatures(clubs).values())
    for nodes, column in zip(upset.columns, upset.matrix.T, strict=True):
        assert tuple(sorted(upset.edges[column])) == signatures[nodes[0]]
    assert list(map(len, upset.columns)) == sorted(map(len, upset.columns), reverse=True)


def test_cut_drawing_gives_true_sizes():
    H = hr.example()
    titles = [title for title in find_texts(hr.report.draw(H), "title") if " member" in title]
    sizes = dict(zip(H.edge_ids, H.sizes, strict=True))
    assert len(titles) > 100
    assert all(int(title.split()[1]) == sizes[title.split(",")[0]] for title in titles)


@pytest.mark.parametrize(
    ("column", "legend"),
    [
        ("side", ["north", "south"]),
        ("kind", ["caucus", "lodge", "other or none"]),
        ("age", ["0 to 49", "200 to 249"]),
    ],
)
def test_color_by_column_has_a_legend(clubs, column, legend):
    for style in ("bipartite", "upset"):
        assert set(legend) <= set(find_texts(hr.report.draw(clubs, style=style, color_by=column), "text"))


def test_markers_do_not_mix_colors(clubs):
    diagram = build_diagram(select_subgraph(clubs, color_by="side"), "auto", np.random.default_rng(0))
    for nodes, color in zip(diagram.markers, diagram.marker_colors, strict=True):
        assert {PALETTE[node % 2] for node in nodes} == {color}
    with pytest.raises(hr.InputError, match="no column 'height' for color_by"):
        hr.report.draw(clubs, color_by="height")


def test_draw_command_draws_neighbourhood_of_node(cli, tmp_path):
    (tmp_path / "a.txt").write_text("1 2 3\n3 4\n4 5\n")
    arguments = "draw", tmp_path / "a.txt", "-o", tmp_path / "a.svg", "--json", "--node"
    assert json.loads(cli(*arguments, 3).out)["caption"].startswith("3 is in 2 groups, with 3 other nodes.")
    first = (tmp_path / "a.svg").read_text()
    assert cli(*arguments, 3).status == 0
    assert "no node called '9'" in cli(*arguments, 9).err
    assert (tmp_path / "a.svg").read_text() == first


def test_html_repr_abbreviates_public_fields():
    result = HTMLReprMixin()
    vars(result).update(
        score=0.123456, labels_=np.arange(1000), vectors_=np.zeros((5, 2)), name="<b>", _work=1
    )
    page = result._repr_html_()
    assert all(part in page for part in ("0.1235", "1,000 in all", "5 × 2", "&lt;b&gt;"))
    assert "_work" not in page


def test_html_repr_of_estimator_shows_parameters():
    H = hr.Hypergraph.from_edges([["a", "b", "c"], ["c", "d"], ["d", "a"]])
    page = hr.embedding.FastEmbedding(n_components=2, random_state=0).fit(H)._repr_html_()
    assert all(part in page for part in ("FastEmbedding", "n_components", "4 × 2"))
