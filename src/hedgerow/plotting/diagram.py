"""The geometry of an outline or bipartite diagram, in pixels, with y pointing down."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hedgerow.core.array_types import FloatArray, IntArray
from hedgerow.core.errors import counted
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.limits import check_limit
from hedgerow.core.messages import Argument
from hedgerow.core.runtime.formatting import truncate_label
from hedgerow.core.transforms import take_edges, take_nodes
from hedgerow.plotting import layout as layout
from hedgerow.plotting.equivalence import find_equivalent_nodes
from hedgerow.plotting.palette import PALETTE, get_color
from hedgerow.plotting.selection import Selection

MAX_NODES = 120
"""A diagram with more markers keeps those of highest degree, and its caption says so."""
MAX_EDGES = 160
"""A diagram with more edges keeps the largest, and its caption says so."""
MAX_OUTLINES = 40
"""The most edges for ``style="outlines"``. With ``"auto"``, the limit is one for each color."""
NODE_COLOR = "#1c2621"
HIGHLIGHT_COLOR = "#cf4a52"

_MAX_UNCOLLAPSED_NODES = 60
_MAX_LAYOUT_ATTEMPTS = 30
_MAX_RETRY_INCIDENCES = 300
"""A larger hypergraph gets one layout attempt."""
_MAX_NODE_LABEL_LENGTH = 22
_MAX_EDGE_LABEL_LENGTH = 36
_MAX_MARKER_RADIUS = 20
_SQUARE_HALF_WIDTH = 5


class Outline(NamedTuple):
    """The shape of one edge: ``polygons``, dilated by ``radius``."""

    polygons: list[FloatArray]
    radius: float


class Label(NamedTuple):
    """A text, centered on ``x`` with its baseline at ``y``. ``kind`` is "edge", "node", "highlight" or "count"."""

    x: float
    y: float
    text: str
    kind: str


@dataclass(frozen=True, eq=False)
class Diagram:
    """A marker for each node or set of equivalent nodes, and an outline or a square for each edge.

    ``graph`` has a node for each marker and an edge for each of ``edges``. ``markers`` and ``edges`` hold indices
    into the ``H`` of the `Selection`. ``outlines`` is empty for the bipartite style, and ``squares`` for the other.
    """

    style: str
    graph: Hypergraph
    markers: list[IntArray]
    edges: IntArray
    points: FloatArray
    radii: FloatArray
    marker_colors: list[str]
    edge_colors: list[str]
    outlines: list[Outline]
    squares: FloatArray
    labels: list[Label]
    legend: list[tuple[str, str]]
    caption: str


def build_diagram(
    selection: Selection, style: str, rng: np.random.Generator, positions: FloatArray | None = None
) -> Diagram:
    """Lay out `selection` in the style ``"outlines"``, ``"bipartite"`` or ``"auto"``.

    With `positions`, one for each node, a marker stands at the mean of its nodes.
    """
    H = selection.H
    markers, edges, caption = _select_markers(selection)
    first_nodes = np.array([nodes[0] for nodes in markers], dtype=np.int64)
    graph = take_nodes(take_edges(H, edges), first_nodes)
    counts = np.array(list(map(len, markers)), dtype=np.int64)
    radii: FloatArray = np.where(
        counts > 1,
        7 + (_MAX_MARKER_RADIUS - 7) * np.sqrt(counts / counts.max(initial=50)),
        3.5 + 3 * np.sqrt(graph.degrees / graph.degrees.max(initial=1)),
    )
    if style == "auto" and (len(edges) > len(PALETTE) or H.n_nodes > _MAX_UNCOLLAPSED_NODES):
        style = "bipartite"
    if positions is not None:
        positions = np.array([positions[nodes].mean(axis=0) for nodes in markers]).reshape(-1, 2)
    style, points, outlines, n_violations = _compute_geometry(graph, style, rng, positions)
    squares = points[graph.n_nodes :]
    points = points[: graph.n_nodes]
    edge_codes = (
        np.arange(len(edges)) % len(PALETTE) if selection.edge_codes is None else selection.edge_codes[edges]
    )
    if selection.node_codes is not None:
        edge_codes = np.full(len(edges), -1)  # The palette stands for the nodes' classes.
    edge_colors = list(map(get_color, edge_codes.tolist()))
    is_highlighted = first_nodes == selection.highlighted
    marker_colors = np.where(is_highlighted, HIGHLIGHT_COLOR, NODE_COLOR).tolist()
    if selection.node_codes is not None:
        marker_colors = list(map(get_color, selection.node_codes[first_nodes].tolist()))

    edge_labels = []
    legend = selection.legend
    if H.edge_ids.dtype == object or len(edges) <= len(PALETTE) < H.n_nodes // 5:
        names = [
            f"{truncate_label(H.edge_ids[edge], _MAX_EDGE_LABEL_LENGTH)} ({H.sizes[edge]:,})"
            for edge in edges
        ]
        anchors = _place_outline_labels(outlines) if outlines else squares - [0, _SQUARE_HALF_WIDTH + 4]
        edge_labels = [
            Label(anchors[row, 0], anchors[row, 1], names[row], "edge")
            for row in np.argsort(-H.sizes[edges], kind="stable")
        ]
        if not legend and len(edges) <= len(PALETTE):
            legend = list(zip(names, edge_colors, strict=True))
    node_labels = [
        Label(
            points[marker, 0],
            points[marker, 1] - radii[marker] - 4,
            truncate_label(H.node_ids[first_nodes[marker]], _MAX_NODE_LABEL_LENGTH),
            "highlight" if is_highlighted[marker] else "node",
        )
        for marker in np.lexsort((-graph.degrees, ~is_highlighted)).tolist()
        if counts[marker] == 1
    ]
    n_first = int(is_highlighted.sum())
    count_labels = [
        Label(points[i, 0], points[i, 1] + 4, f"{counts[i]:,}", "count") for i in np.flatnonzero(counts > 1)
    ]
    labels = count_labels + _drop_overlapping_labels(
        node_labels[:n_first] + edge_labels + node_labels[n_first:]
    )

    caption += (
        " Each outline is a group."
        if style == "outlines"
        else " Each square is a group, joined to its members."
    )
    if count_labels:
        caption += " A numbered circle stands for that many nodes, all in the same groups."
    if n_violations:
        caption += f" {counted(n_violations, 'outline')} could not be kept clear of other nodes."
    return Diagram(
        style, graph, markers, edges, points, radii, marker_colors, edge_colors, outlines, squares, labels, legend,
        caption,
    )  # fmt: skip


def _select_markers(selection: Selection) -> tuple[list[IntArray], IntArray, str]:
    """Return the nodes of each marker and the edges that fit a diagram, and a caption."""
    H = selection.H
    edges = np.sort(np.argsort(-H.sizes, kind="stable")[:MAX_EDGES])
    visible = take_edges(H, edges)
    keys = np.zeros(H.n_nodes, dtype=np.int64) if selection.node_codes is None else selection.node_codes
    if H.n_nodes <= _MAX_UNCOLLAPSED_NODES:
        keys = np.arange(H.n_nodes)
    is_highlighted = np.arange(H.n_nodes) == selection.highlighted
    # Only nodes whose edges are all equal share a marker, also if some of those edges are not drawn.
    markers = find_equivalent_nodes(H, np.where(is_highlighted, -2, keys))
    if len(markers) <= MAX_NODES and len(edges) == H.n_edges:
        return markers, edges, selection.caption
    markers = [nodes for nodes in markers if visible.degrees[nodes[0]] or is_highlighted[nodes[0]]]
    markers.sort(key=lambda nodes: (not is_highlighted[nodes[0]], -len(nodes) * H.degrees[nodes[0]]))
    markers = sorted(markers[:MAX_NODES], key=lambda nodes: nodes[0])
    edges = edges[np.unique(visible.owners[np.isin(visible.members, [nodes[0] for nodes in markers])])]
    shown = f"{counted(sum(map(len, markers)), 'node')} and {counted(len(edges), 'group')}"
    return markers, edges, f"{selection.caption} Shown: {shown}, chosen for the most memberships."


def _compute_geometry(
    graph: Hypergraph, style: str, rng: np.random.Generator, positions: FloatArray | None
) -> tuple[str, FloatArray, list[Outline], int]:
    """Return the style, the positions of the markers and any squares, the outlines, and how many cover a non-member."""
    if style == "outlines":
        hint = t"Use {Argument('style', 'bipartite')}, or choose a {Argument('node')}."
        check_limit("groups to outline", graph.n_edges, MAX_OUTLINES, hint)
    if style != "bipartite":
        points, outlines, n_violations = _search_outline_layout(graph, rng, positions)
        if style == "outlines" or not n_violations:
            return "outlines", points, outlines, n_violations
    if positions is not None:
        centers = graph.incidence.T @ positions / np.maximum(graph.sizes, 1)[:, None]
        # The square of a singleton edge would be hidden by its member.
        centers[graph.sizes == 1] += _MAX_MARKER_RADIUS
        return "bipartite", np.vstack([positions, centers]), [], 0
    spacing = 78 if graph.n_nodes + graph.n_edges < 80 else 44
    return "bipartite", layout.compute_layout(graph, spacing, rng, with_edges=True), [], 0


def _search_outline_layout(
    H: Hypergraph, rng: np.random.Generator, positions: FloatArray | None
) -> tuple[FloatArray, list[Outline], int]:
    """Return the node positions and outlines with the fewest outlines that cover a non-member, and that number."""
    radii = layout.compute_outline_radii(H)
    attempts = []
    for attempt in range(_MAX_LAYOUT_ATTEMPTS):
        spacing = (float(radii.max(initial=0)) + 44) * (1 + 0.5 * attempt / _MAX_LAYOUT_ATTEMPTS)
        points = layout.compute_layout(H, spacing, rng, with_edges=False) if positions is None else positions
        outlines = []
        n_violations = 0
        for edge, radius in enumerate(radii.tolist()):
            polygons, is_clear = layout.compute_outline(points, H.members_of(edge), radius)
            outlines.append(Outline(polygons, radius))
            if not is_clear:
                n_violations += 1
        attempts.append((points, outlines, n_violations))
        if not n_violations or positions is not None or H.n_incidences > _MAX_RETRY_INCIDENCES:
            break
    return min(attempts, key=lambda each: each[2])


def _place_outline_labels(outlines: list[Outline]) -> FloatArray:
    """Return for each outline a point just below the corner that the fewest other outlines share."""
    corner_sets = [set(map(tuple, np.vstack(outline.polygons).tolist())) for outline in outlines]
    anchors = []
    for outline, corners in zip(outlines, corner_sets, strict=True):
        x, y = min(
            corners, key=lambda point: (sum(point in other for other in corner_sets), -point[1], point[0])
        )
        anchors.append((x, y + outline.radius + 13))
    return np.array(anchors)


def _drop_overlapping_labels(labels: list[Label]) -> list[Label]:
    anchors = np.array([(label.x, label.y) for label in labels])
    lengths = np.array(
        [len(label.text) * (1 if label.kind == "node" else 1.3) for label in labels], dtype=np.int64
    )
    return [labels[i] for i in layout.select_non_overlapping_labels(anchors, lengths, np.arange(len(labels)))]
