"""The SVG of a diagram or an UpSet plot. All lengths are in pixels."""

import html
import re
import textwrap
import zlib

import numpy as np

from hedgerow.core.array_types import FloatArray, IntArray
from hedgerow.core.errors import counted
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.runtime.formatting import format_list, truncate_label
from hedgerow.plotting.diagram import HIGHLIGHT_COLOR, NODE_COLOR, Diagram, Label
from hedgerow.plotting.palette import get_color
from hedgerow.plotting.selection import Selection
from hedgerow.plotting.upset import UpSet

_MIN_WIDTH = 620
_MARGINS = (130, 70)
_CHARACTER_WIDTH = 6.6
_MAX_TOOLTIP_NAMES = 500
_INVALID_XML_CHARACTERS = re.compile("[\0-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_LABEL_WEIGHTS = {"node": 450, "highlight": 700, "edge": 700}
_CELL_SIZE = 22
_BAR_HEIGHT = 180
_SIZE_BAR_WIDTH = 90
_MAX_ROW_LABEL_LENGTH = 44


def render_diagram(H: Hypergraph, diagram: Diagram) -> str:
    """Render a diagram of `H` as an SVG document."""
    elements = _render_outlines(H, diagram) if diagram.outlines else _render_squares(H, diagram)
    for nodes, (x, y), radius, color in zip(
        diagram.markers, diagram.points, diagram.radii, diagram.marker_colors, strict=True
    ):
        elements.append(
            f'<circle cx="{x:.1f}" cy="{y:.1f}" r="{radius:.1f}" fill="{color}" stroke="#fff">'
            f"{_render_node_title(H, nodes)}</circle>"
        )
    elements += map(render_label, diagram.labels)
    points = np.vstack([diagram.points, diagram.squares])
    low = points.min(axis=0, initial=0) - _MARGINS
    high = points.max(axis=0, initial=0) + _MARGINS
    return render_document(elements, low, high, diagram.caption, diagram.legend)


def render_label(label: Label) -> str:
    """Render a label that stays legible over lines, and lets the tooltips below it show."""
    style = 'fill="#fff" font-size="11" font-weight="700"'
    if label.kind != "count":
        style = (
            'stroke="#fff" stroke-width="3" stroke-opacity="0.85" paint-order="stroke" '
            f'font-weight="{_LABEL_WEIGHTS[label.kind]}"'
        )
    return (
        f'<text x="{label.x:.1f}" y="{label.y:.1f}" text-anchor="middle" pointer-events="none" {style}>'
        f"{escape_text(label.text)}</text>"
    )


def _render_node_title(H: Hypergraph, nodes: IntArray) -> str:
    names = format_list(H.node_ids[nodes].tolist(), _MAX_TOOLTIP_NAMES)
    return f"<title>{escape_text(names)}</title>"


def _render_edge_title(H: Hypergraph, edge: int) -> str:
    members = format_list(H.node_ids[H.members_of(edge)].tolist())
    text = f"{truncate_label(H.edge_ids[edge], 200)}, {counted(int(H.sizes[edge]), 'member')}: {members}"
    return f"<title>{escape_text(text)}</title>"


def _render_outlines(H: Hypergraph, diagram: Diagram) -> list[str]:
    """Render each edge as a thick path. That has no border of its own, so a mask fades its interior."""
    elements = []
    for row in np.argsort([-outline.radius for outline in diagram.outlines], kind="stable").tolist():
        polygons, radius = diagram.outlines[row]
        # The pictures of one notebook share a namespace, so the id depends on the content.
        mask_id = f"m{zlib.crc32(render_dilated_polygons(polygons, '', radius).encode()):x}"
        elements += [
            f'<mask id="{mask_id}" maskUnits="userSpaceOnUse" x="-4000" y="-4000" width="8000" height="8000">'
            f"{render_dilated_polygons(polygons, '#fff', radius + 1)}"
            f"{render_dilated_polygons(polygons, '#1c1c1c', radius - 1)}</mask>",
            f'<g class="group" mask="url(#{mask_id})">{_render_edge_title(H, diagram.edges[row])}'
            f"{render_dilated_polygons(polygons, diagram.edge_colors[row], radius + 1)}</g>",
        ]
    return elements


def _render_squares(H: Hypergraph, diagram: Diagram) -> list[str]:
    """Render each edge as a square with a line to each of its markers."""
    links = []
    squares = []
    opacity = float(np.clip(7 / np.sqrt(diagram.graph.n_incidences + 1), 0.16, 0.6))
    for row, ((x, y), color) in enumerate(zip(diagram.squares, diagram.edge_colors, strict=True)):
        ends = diagram.points[diagram.graph.members_of(row)].tolist()
        path = "".join(f"M{x:.1f} {y:.1f}L{a:.1f} {b:.1f}" for a, b in ends)
        links.append(f'<path class="links" d="{path}" stroke="{color}" stroke-opacity="{opacity:.2f}"/>')
        squares.append(
            f'<rect class="group" x="{x - 5:.1f}" y="{y - 5:.1f}" width="10" height="10" rx="1.5" fill="{color}">'
            f"{_render_edge_title(H, diagram.edges[row])}</rect>"
        )
    return links + squares


def render_upset(selection: Selection, upset: UpSet) -> str:
    """Render an UpSet plot as an SVG document. The origin is the top left corner of its matrix."""
    H = selection.H
    names = [truncate_label(H.edge_ids[edge], _MAX_ROW_LABEL_LENGTH) for edge in upset.edges]
    sizes_right = -20 - 1.15 * _CHARACTER_WIDTH * max(map(len, names), default=0)
    max_count = max(map(len, upset.columns), default=1)
    column_width = max(_CELL_SIZE, int(_CHARACTER_WIDTH * len(f"{max_count:,}")) + 4)
    width = column_width * len(upset.columns)
    elements = []
    for row, (edge, name) in enumerate(zip(upset.edges.tolist(), names, strict=True)):
        y = _CELL_SIZE * row
        length = _SIZE_BAR_WIDTH * H.sizes[edge] / H.sizes.max()
        color = "#5b6761" if selection.edge_codes is None else get_color(selection.edge_codes[edge])
        elements += [
            f'<rect y="{y}" width="{width}" height="{_CELL_SIZE}" fill="{"#fff" if row % 2 else "#f5f6f2"}"/>',
            f'<text x="-8" y="{y + 15}" text-anchor="end">{escape_text(name)}</text>',
            f'<rect class="group" x="{sizes_right - length:.1f}" y="{y + 5}" width="{length:.1f}" height="12" '
            f'fill="{color}">{_render_edge_title(H, edge)}</rect>',
            f'<text x="{sizes_right - length - 5:.1f}" y="{y + 15}" text-anchor="end">{H.sizes[edge]:,}</text>',
        ]
    for column, nodes in enumerate(upset.columns):
        x = column_width * (column + 0.5)
        marks = _render_upset_column(selection, nodes, np.flatnonzero(upset.matrix[:, column]), x, max_count)
        elements.append(f'<g class="combination">{_render_node_title(H, nodes)}{marks}</g>')
    low = np.array([sizes_right - _SIZE_BAR_WIDTH - 60, -_BAR_HEIGHT - 40])
    high = np.array([width + 16, _CELL_SIZE * len(names) + 8])
    return render_document(elements, low, high, upset.caption, selection.legend)


def _render_upset_column(
    selection: Selection, nodes: IntArray, rows: IntArray, x: float, max_count: int
) -> str:
    """Render one combination: a bar that is stacked by node color, its count, and a dot in each of `rows`."""
    codes = (
        np.zeros(len(nodes), dtype=np.int64) if selection.node_codes is None else selection.node_codes[nodes]
    )
    top = -6.0
    marks = []
    for code, count in zip(*np.unique(codes, return_counts=True), strict=True):
        height = _BAR_HEIGHT * count / max_count
        top -= height
        marks.append(
            f'<rect x="{x - 8:.1f}" y="{top:.1f}" width="16" height="{height:.1f}" fill="{get_color(code)}"/>'
        )
    marks.append(
        f'<text x="{x:.1f}" y="{top - 4:.1f}" text-anchor="middle" font-size="11">{len(nodes):,}</text>'
    )
    color = HIGHLIGHT_COLOR if selection.highlighted in nodes else NODE_COLOR
    centers = (_CELL_SIZE * (rows + 0.5)).tolist()
    marks.append(f'<path d="M{x:.1f} {centers[0]}V{centers[-1]}" stroke="{color}" stroke-width="2"/>')
    marks += [f'<circle cx="{x:.1f}" cy="{y}" r="5.5" fill="{color}"/>' for y in centers]
    return "".join(marks)


def render_document(
    elements: list[str], low: FloatArray, high: FloatArray, caption: str, legend: list[tuple[str, str]]
) -> str:
    """Render `elements`, which lie between the corners `low` and `high`, a legend in two columns, and the caption."""
    width = max(high[0] - low[0], _MIN_WIDTH)
    left = (low[0] + high[0] - width) / 2
    y = high[1]
    footer = []
    for index, (name, color) in enumerate(legend):
        column = index % 2
        x = left + 16 + column * width / 2
        if column == 0:
            y += 18
        footer.append(f'<rect x="{x:.0f}" y="{y - 9:.0f}" width="10" height="10" rx="3" fill="{color}"/>')
        footer.append(f'<text x="{x + 16:.0f}" y="{y:.0f}">{escape_text(truncate_label(name, 46))}</text>')
    y += 8
    for line in textwrap.wrap(caption, int((width - 32) / _CHARACTER_WIDTH)):
        y += 17
        footer.append(f'<text x="{left + 16:.0f}" y="{y:.0f}" fill="#5b6761">{escape_text(line)}</text>')
    height = y + 16 - low[1]
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{left:.0f} {low[1]:.0f} {width:.0f} {height:.0f}" '
            f'width="{width:.0f}" role="img" aria-label="{escape_text(caption)}" '
            'style="max-width:100%;height:auto" font-family="Inter, system-ui, sans-serif" font-size="12" '
            f'fill="{NODE_COLOR}" stroke-linejoin="round" stroke-linecap="round">',
            f'<rect x="{left:.0f}" y="{low[1]:.0f}" width="{width:.0f}" height="{height:.0f}" fill="#fff"/>',
            *elements,
            *footer,
            "</svg>\n",
        ]
    )


def render_dilated_polygons(polygons: list[FloatArray], color: str, radius: float) -> str:
    """Render the union of `polygons`, dilated by `radius`, as one path."""
    path = "".join(
        "M" + "L".join(f"{x:.1f} {y:.1f}" for x, y in polygon.tolist()) + "Z" for polygon in polygons
    )
    return f'<path d="{path}" fill="{color}" stroke="{color}" stroke-width="{2 * radius:.1f}"/>'


def escape_text(text: str) -> str:
    """Escape `text` for XML content or an attribute."""
    return html.escape(_INVALID_XML_CHARACTERS.sub("\ufffd", text))
