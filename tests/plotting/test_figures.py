"""Matplotlib figures, checked through their artists."""

import io
import subprocess
import sys

import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.collections import EllipseCollection
from matplotlib.colors import to_hex
from matplotlib.figure import Figure

import hedgerow as hr
from hedgerow.plotting.figures import STYLES

EDGES = [["a", "b", "c"], ["c", "d"], ["d", "e", "f"]]
POSITIONS = {
    "a": (0, 0),
    "b": (0, 1),
    "c": (1, 0.5),
    "d": (2, 0.5),
    "e": (3, 0),
    "f": (3, 1),
    "other": (9, 9),
}


@pytest.fixture
def H():
    attrs = {"team": dict(zip("abcdef", "xxxyyy", strict=True)), "age": [1, 4, 16, 16, 16, 16]}
    return hr.Hypergraph.from_edges(EDGES, node_attrs=attrs)


def plot(H, **options):
    return hr.plotting.plot_hypergraph(H, Figure().subplots(), **options)


def get_markers(ax):
    [markers] = [each for each in ax.collections if isinstance(each, EllipseCollection)]
    return markers


def test_new_figure_is_created_without_axes(H):
    ax = hr.plotting.plot_hypergraph(H)
    assert ax in pyplot.gcf().axes
    pyplot.close(ax.figure)


@pytest.mark.parametrize("style", ["outlines", "bipartite"])
def test_markers_stand_at_the_given_positions(H, style):
    ax = plot(H, style=style, pos=POSITIONS)
    np.testing.assert_allclose(
        get_markers(ax).get_offsets(), [POSITIONS[node] for node in "abcdef"], atol=1e-12
    )


@pytest.mark.parametrize("pos", [None, POSITIONS])
def test_each_outline_contains_exactly_its_members(H, pos):
    ax = plot(H, style="outlines", pos=pos)
    points = get_markers(ax).get_offsets()
    contained = [H.node_ids[patch.get_path().contains_points(points)].tolist() for patch in ax.patches]
    assert sorted(contained) == EDGES


def test_computed_positions_are_shared_by_a_part(H):
    positions = hr.plotting.compute_positions(H)
    ax = plot(H, node="c", pos=positions)
    np.testing.assert_allclose(
        get_markers(ax).get_offsets(), [positions[node] for node in "abcd"], atol=1e-12
    )


def test_colors_and_areas_follow_the_columns(H):
    ax = plot(H, color_by="team", size_by="age")
    markers, legend = get_markers(ax), ax.get_legend()
    colors = {
        text.get_text(): to_hex(handle.get_facecolor())
        for text, handle in zip(legend.get_texts(), legend.legend_handles, strict=True)
    }
    assert list(map(to_hex, markers.get_facecolor())) == [colors[team] for team in "xxxyyy"]
    np.testing.assert_allclose(markers.get_widths()[:3] / markers.get_widths()[0], [1, 2, 4])


def test_incidence_plot_has_a_dot_for_each_membership(H):
    ax = plot(H, style="incidence")
    dots = {(int(x), H.node_ids[int(y)]) for line in ax.lines for x, y in line.get_xydata()}
    assert dots == {(edge, node) for edge, members in enumerate(EDGES) for node in members}


def test_upset_bars_count_each_exact_combination(H):
    assert [bar.get_height() for bar in plot(H, style="upset").patches] == [2, 2, 1, 1]


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("file_format", ["pdf", "png"])
def test_names_are_not_parsed_as_mathtext(style, file_format):
    name = r"$\unknown{$"
    H = hr.Hypergraph.from_edges({name: [name, "b"], "_second": ["b", "c"]})
    ax = plot(H, style=style, color_by=[name, "x", "x"])
    buffer = io.BytesIO()
    ax.figure.savefig(buffer, format=file_format)
    assert name in [text.get_text() for text in ax.get_legend().get_texts()]
    assert buffer.getvalue()[1:4] == file_format.upper().encode()


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("edges", [[], [[]], [["a"]], [["a", "b"], ["a", "b"]]])
def test_degenerate_hypergraphs_are_drawn(style, edges):
    ax = plot(hr.Hypergraph.from_edges(edges), style=style)
    ax.figure.savefig(io.BytesIO(), format="png")
    assert np.isfinite([*ax.get_xlim(), *ax.get_ylim()]).all()


def test_omitted_nodes_are_noted():
    H = hr.generators.build_ring_lattice(400, 3)
    assert any(text.get_text().startswith("Shown: ") for text in plot(H).texts)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"pos": {"a": (0, 0)}}, r"lacks a pair \(x, y\) for"),
        ({"pos": np.zeros((6, 3))}, r"must have a pair \(x, y\)"),
        ({"size_by": "team"}, "must have a number"),
        ({"size_by": [-1, 1, 1, 1, 1, 1]}, "must not be negative"),
        ({"size_by": "height"}, "height"),
        ({"style": "upset", "pos": POSITIONS}, "do not apply"),
    ],
)
def test_invalid_options_are_refused(H, options, message):
    with pytest.raises(hr.InputError, match=message):
        plot(H, **options)


def test_missing_matplotlib_names_the_extra():
    program = (
        "import sys; sys.modules['matplotlib'] = None; import hedgerow as hr\n"
        "hr.plotting.plot_hypergraph(hr.Hypergraph.from_edges([[1, 2]]))"
    )
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=False)
    assert 'needs the "plot" extra' in result.stderr


@pytest.mark.parametrize(
    ("name", "style", "signature"), [("a.pdf", "auto", b"%PDF"), ("a.PNG", "upset", b"\x89PNG")]
)
def test_draw_command_writes_pdf_and_png(cli, H, tmp_path, name, style, signature):
    hr.write(H, tmp_path / "groups.txt")
    assert cli("draw", tmp_path / "groups.txt", "--style", style, "-o", tmp_path / name).status == 0
    assert (tmp_path / name).read_bytes().startswith(signature)
