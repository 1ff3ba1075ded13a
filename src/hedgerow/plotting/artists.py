"""Draw diagrams, incidence plots and UpSet plots on Matplotlib axes. Users' text is never parsed as mathtext."""

from io import BytesIO

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import EllipseCollection, LineCollection
from matplotlib.figure import Figure
from matplotlib.patches import Patch, PathPatch
from matplotlib.path import Path
from matplotlib.patheffects import withStroke
from matplotlib.ticker import MaxNLocator
from scipy.spatial import ConvexHull

from hedgerow.core.array_types import Array, FloatArray, IntArray
from hedgerow.core.runtime.formatting import truncate_label
from hedgerow.plotting.diagram import NODE_COLOR, Diagram, Outline
from hedgerow.plotting.palette import GREY, get_color
from hedgerow.plotting.selection import Selection
from hedgerow.plotting.upset import UpSet

type Geometry = Diagram | UpSet | None
"""None stands for the incidence plot, which needs no layout."""

_RASTER_DPI = 200
_LEGEND_INCHES = 2
_PIXELS_PER_INCH = 96
_MARGIN = 60
"""The space around the markers of a diagram, in pixels. It exceeds the largest outline radius."""
_FONT_SIZE = 8.0
_MIN_FONT_SIZE = 5.0
_CELL_INCHES = 0.2
_MAX_LABELED_TICKS = 60
_MAX_TICK_LABEL_LENGTH = 36
_CIRCLE = np.column_stack([np.cos(angles := np.linspace(0, 2 * np.pi, 48, endpoint=False)), np.sin(angles)])


def compute_figure_size(selection: Selection, geometry: Geometry) -> tuple[float, float]:
    """Return a width and a height that fit the plot, in inches."""
    match geometry:
        case Diagram():
            width, height = np.ptp(_compute_corners(geometry), axis=0) / _PIXELS_PER_INCH
            width += _LEGEND_INCHES * bool(geometry.legend)
        case UpSet():
            width = 3 + 1.4 * _CELL_INCHES * len(geometry.columns)
            height = 2.5 + _CELL_INCHES * len(geometry.edges)
        case None:
            width, height = 2 + _CELL_INCHES * selection.H.n_edges, 1.5 + _CELL_INCHES * selection.H.n_nodes
    return min(max(width, 4), 12), min(max(height, 3), 12)


def draw_geometry(
    ax: Axes,
    selection: Selection,
    geometry: Geometry,
    *,
    scale: float = 1,
    with_labels: bool = True,
    legend: bool = True,
) -> None:
    """Draw on `ax`. `scale` is the number of a diagram's pixels to a data unit."""
    match geometry:
        case Diagram():
            _draw_diagram(ax, selection, geometry, scale=scale, with_labels=with_labels)
        case UpSet():
            _draw_upset(ax, selection, geometry, with_labels=with_labels)
        case None:
            _draw_incidence(ax, selection, with_labels=with_labels)
    entries = geometry.legend if isinstance(geometry, Diagram) else selection.legend
    if legend and entries:
        _add_legend(ax, entries)


def render_figure(selection: Selection, geometry: Geometry, file_format: str) -> bytes:
    """Return the plot as the content of a ``"pdf"`` or ``"png"`` file."""
    figure = Figure(compute_figure_size(selection, geometry), layout="constrained")
    draw_geometry(figure.subplots(), selection, geometry)
    buffer = BytesIO()
    figure.savefig(buffer, format=file_format, dpi=_RASTER_DPI)
    return buffer.getvalue()


def _compute_corners(diagram: Diagram) -> FloatArray:
    pixels = np.vstack([diagram.points, diagram.squares]) if len(diagram.points) else np.zeros((1, 2))
    return np.array([pixels.min(axis=0) - _MARGIN, pixels.max(axis=0) + _MARGIN])


def _draw_diagram(
    ax: Axes, selection: Selection, diagram: Diagram, *, scale: float, with_labels: bool
) -> None:
    """Draw `diagram`, with `scale` of its pixels to a data unit and y pointing up."""
    to_data = np.array([1, -1]) / scale
    corners = _compute_corners(diagram)
    extent = corners[1] - corners[0]
    (left, top), (right, bottom) = corners * to_data
    ax.set(xlim=(left, right), ylim=(bottom, top), aspect="equal")
    ax.set_axis_off()
    zoom = min(_get_size_in_inches(ax) * _PIXELS_PER_INCH / extent)

    points, graph = diagram.points * to_data, diagram.graph
    for row in np.argsort([-outline.radius for outline in diagram.outlines], kind="stable"):
        _draw_outline(ax, diagram.outlines[row], to_data, diagram.edge_colors[row])
    if len(diagram.squares):
        squares = diagram.squares * to_data
        segments = np.stack([points[graph.members], squares[graph.owners]], axis=1)
        colors = [diagram.edge_colors[edge] for edge in graph.owners]
        ax.add_collection(LineCollection(list(segments), colors=colors, linewidths=0.8, alpha=0.6, zorder=1))
        ax.scatter(
            squares[:, 0],
            squares[:, 1],
            s=max(8 * zoom, 3) ** 2,
            c=diagram.edge_colors,
            marker="s",
            linewidths=0,
            zorder=2,
        )
    diameters = 2 * diagram.radii / scale
    markers = EllipseCollection(
        diameters, diameters, 0, units="xy", offsets=points, offset_transform=ax.transData,
        facecolors=diagram.marker_colors, edgecolors="white", linewidths=0.5, zorder=3,
    )  # fmt: skip
    ax.add_collection(markers, autolim=False)
    for x, y, text, kind in diagram.labels:
        if with_labels or kind == "count":
            ax.text(
                x / scale, -y / scale, text, ha="center", va="baseline", parse_math=False, zorder=4,
                size=np.clip(_FONT_SIZE * zoom, _MIN_FONT_SIZE, 1.5 * _FONT_SIZE),
                color="white" if kind == "count" else NODE_COLOR, weight="normal" if kind == "node" else "bold",
                path_effects=[] if kind == "count" else [withStroke(linewidth=2, foreground="white", alpha=0.8)],
            )  # fmt: skip
    _note_omissions(ax, selection, sum(map(len, diagram.markers)), len(diagram.edges))


def _draw_incidence(ax: Axes, selection: Selection, *, with_labels: bool) -> None:
    """Draw a row for each node, a column for each edge and a dot for each membership."""
    H = selection.H
    colors = np.full(H.n_incidences, NODE_COLOR)
    for codes, indices in ((selection.node_codes, H.members), (selection.edge_codes, H.owners)):
        if codes is not None:
            colors = _get_colors(codes)[indices]
    _draw_dot_matrix(ax, H.owners, H.members, colors, (H.n_nodes, H.n_edges))
    ax.set(xlabel="Group", ylabel="Node")
    _set_tick_labels(ax, "x", H.edge_ids, with_labels=with_labels)
    _set_tick_labels(ax, "y", H.node_ids, with_labels=with_labels)


def _draw_upset(ax: Axes, selection: Selection, upset: UpSet, *, with_labels: bool) -> None:
    """Draw the bars on `ax`, and the matrix of combinations on a child axes that takes the lower part of its area."""
    H = selection.H
    row_count, column_count = upset.matrix.shape
    counts = np.array(list(map(len, upset.columns)), dtype=np.int64)
    if selection.node_codes is None:
        ax.bar(range(column_count), counts, width=0.7, color=NODE_COLOR)
    else:
        bottoms = np.zeros(column_count)
        for code in np.unique(selection.node_codes).tolist():
            heights = [(selection.node_codes[nodes] == code).sum() for nodes in upset.columns]
            ax.bar(range(column_count), heights, width=0.7, bottom=bottoms, color=get_color(code))
            bottoms += heights
    for column, count in enumerate(counts.tolist()):
        ax.text(column, count, f"{count:,}", ha="center", va="bottom", size=_FONT_SIZE - 1)
    top = 1.1 * counts.max(initial=1)
    matrix_fraction = np.clip(row_count / (row_count + 10), 0.2, 0.7)
    ax.set(ylim=(-top * matrix_fraction / (1 - matrix_fraction), top), xticks=[])
    ax.set_yticks([tick for tick in MaxNLocator(4, integer=True).tick_values(0, top) if 0 < tick <= top])
    ax.set_ylabel("Nodes", y=(1 + matrix_fraction) / 2)
    ax.spines[["top", "right", "bottom"]].set_visible(False)
    ax.spines["left"].set_bounds(0, top)

    matrix_axes = ax.inset_axes((0, 0, 1, matrix_fraction), sharex=ax, frame_on=False)
    columns, rows = np.nonzero(upset.matrix.T)
    codes = selection.edge_codes
    colors = np.full(len(rows), NODE_COLOR) if codes is None else _get_colors(codes[upset.edges])[rows]
    _draw_dot_matrix(matrix_axes, columns, rows, colors, (row_count, column_count))
    names = [f"{truncate_label(H.edge_ids[edge], 28)} ({H.sizes[edge]:,})" for edge in upset.edges]
    _set_tick_labels(matrix_axes, "y", np.array(names), with_labels=with_labels)
    _note_omissions(ax, selection, int(counts.sum()), row_count)


def _add_legend(ax: Axes, entries: list[tuple[str, str]]) -> None:
    """Add a legend of ``(name, color)`` pairs to the right of `ax`."""
    handles = [Patch(facecolor=color, label=truncate_label(name, 46)) for name, color in entries]
    legend = ax.legend(
        handles=handles,
        loc="upper left",
        bbox_to_anchor=(1, 1),
        frameon=False,
        fontsize=_FONT_SIZE,
        handlelength=1,
    )
    for text in legend.get_texts():
        text.set_parse_math(False)


def _get_size_in_inches(ax: Axes) -> FloatArray:
    return np.array([ax.bbox.width / ax.figure.dpi, ax.bbox.height / ax.figure.dpi])


def _get_colors(codes: IntArray) -> Array:
    return np.array(list(map(get_color, codes.tolist())), dtype=str)


def _draw_outline(ax: Axes, outline: Outline, to_data: FloatArray, color: str) -> None:
    """Fill the union of the dilated polygons, and stroke the part of their boundaries that is outside all others."""
    parts = []
    for polygon in outline.polygons:
        cloud = (polygon[:, None] + outline.radius * _CIRCLE).reshape(-1, 2) * to_data
        hull = ConvexHull(cloud).vertices
        parts.append(Path(cloud[[*hull, hull[0]]], closed=True))
    # All hulls are counterclockwise, so the nonzero winding rule fills their union once.
    ax.add_patch(PathPatch(Path.make_compound_path(*parts), facecolor=color, alpha=0.16, linewidth=0))
    tolerance = 0.3 * abs(to_data[0])
    for part in parts:
        boundary = np.array(part.interpolated(1 if len(parts) == 1 else 40).vertices)
        for other in parts:
            if other is not part:
                boundary[other.contains_points(boundary, radius=-tolerance)] = np.nan
        ax.plot(*boundary.T, color=color, linewidth=1)


def _draw_dot_matrix(
    ax: Axes, columns: IntArray, rows: IntArray, colors: Array, shape: tuple[int, int]
) -> None:
    """Draw a dot for each ``(row, column)``, and a line through those of a column. `columns` is sorted."""
    row_count, column_count = np.maximum(shape, 1)
    ax.set(xlim=(-0.7, column_count - 0.3), ylim=(row_count - 0.4, -0.6))
    cell_points = min(_get_size_in_inches(ax) * 72 / [column_count, row_count])
    if len(columns) and cell_points > 3:
        distinct, starts = np.unique(columns, return_index=True)
        ax.hlines(range(row_count), -0.7, column_count - 0.3, color=GREY, linewidth=0.3, zorder=0)
        limits = np.minimum.reduceat(rows, starts), np.maximum.reduceat(rows, starts)
        ax.vlines(distinct, *limits, color=NODE_COLOR, linewidth=0.8, zorder=1)
    for color in np.unique(colors):
        has_color = colors == color
        ax.plot(
            columns[has_color], rows[has_color], "o", color=color, markeredgewidth=0,
            markersize=np.clip(0.6 * cell_points, 1, 7), rasterized=len(columns) > 20_000,
        )  # fmt: skip


def _set_tick_labels(ax: Axes, axis_name: str, names: Array, *, with_labels: bool) -> None:
    axis = ax.xaxis if axis_name == "x" else ax.yaxis
    if not with_labels or len(names) > _MAX_LABELED_TICKS:
        names = names[:0]
    labels = [truncate_label(name, _MAX_TICK_LABEL_LENGTH) for name in names.tolist()]
    rotation = 90 if axis_name == "x" and max(map(len, labels), default=0) > 2 else 0
    axis.set_ticks(range(len(labels)), labels, size=_FONT_SIZE, rotation=rotation, parse_math=False)
    axis.set_tick_params(length=0)


def _note_omissions(ax: Axes, selection: Selection, node_count: int, edge_count: int) -> None:
    H = selection.H
    if node_count < (H.degrees > 0).sum() or edge_count < H.n_edges:
        note = f"Shown: {node_count:,} of {H.n_nodes:,} nodes, {edge_count:,} of {H.n_edges:,} groups."
        ax.text(
            0.5, -0.01, note, transform=ax.transAxes, ha="center", va="top", size=_FONT_SIZE, color="#5b6761"
        )
