"""The public plotting functions. Matplotlib is imported on the first call."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
lazy from matplotlib import pyplot
lazy from matplotlib.axes import Axes
lazy from scipy.spatial import KDTree

from hedgerow.core.alignment import align_by_id
from hedgerow.core.array_types import FloatArray, IntArray, RandomStateLike
from hedgerow.core.errors import InputError, check_choice, listing, load_module
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.ids import find_indices
from hedgerow.core.labels import Labels
from hedgerow.core.limits import check_limit
from hedgerow.core.messages import Argument
from hedgerow.plotting.diagram import Diagram, build_diagram
from hedgerow.plotting.layout import compute_layout
from hedgerow.plotting.selection import select_subgraph
from hedgerow.plotting.upset import count_intersections
lazy from hedgerow.plotting import artists

STYLES = ("auto", "outlines", "bipartite", "incidence", "upset")
MAX_LAYOUT_VERTICES = 2_000
"""The most nodes and edges, together, of `compute_positions`, whose time and memory are quadratic."""

_MIN_RADIUS, _MAX_RADIUS = 2.5, 14.0
_NODE_SPACING = 70.0
"""The median distance from a node to the nearest other, in pixels, to which `pos` is scaled."""


def plot_hypergraph(
    H: Hypergraph,
    ax: Axes | None = None,
    *,
    style: str = "auto",
    node: Hashable = None,
    pos: Mapping[Hashable, Sequence[float]] | FloatArray | None = None,
    color_by: str | Labels | None = None,
    size_by: str | Labels | None = None,
    with_labels: bool = True,
    legend: bool = True,
    random_state: RandomStateLike = 0,
) -> Axes:
    """Plot a hypergraph on Matplotlib axes. Needs the ``plot`` extra.

    The layout and the limits are those of `hedgerow.report.draw`. If nodes or edges are left out, a note below the
    plot says which.

    Parameters
    ----------
    H : Hypergraph
        The hypergraph. Weights and directions are not shown.
    ax : matplotlib.axes.Axes, optional
        The axes to draw on. By default, those of a new figure that fits the plot.
    style : {"auto", "outlines", "bipartite", "incidence", "upset"}, default="auto"
        ``"incidence"`` draws a row for each node and a column for each edge. For the others, see
        `hedgerow.report.draw`.
    node : node id, optional
        Plot only the edges that contain this node.
    pos : mapping or array of shape (n_nodes, 2), optional
        The data coordinates of the nodes, by id or in node order, for outlines and bipartite plots.
    color_by : str, sequence or mapping, optional
        The name of a node or edge attribute, ``"time"``, or a label for each node, in node order or by node id.
    size_by : str, sequence or mapping, optional
        The name of a node attribute, or a non-negative number for each node. A marker's area is proportional to
        it, down to a minimum that stays visible. For outlines and bipartite plots; by default, the degree.
    with_labels : bool, default=True
        Whether to write the names of nodes and edges, where they fit.
    legend : bool, default=True
        Whether to add a legend of the colors.
    random_state : int or numpy.random.Generator, default=0
        Seed of the layout.

    Returns
    -------
    matplotlib.axes.Axes

    Raises
    ------
    InputError
        If `node`, `style` or a column is unknown, or `pos` or `size_by` lacks a valid value for a plotted node.
    LimitError
        If outlines are requested for more than 40 edges.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> H = Hypergraph.from_edges([["a", "b", "c"], ["c", "d"]])
    >>> ax = plot_hypergraph(H, Figure().subplots(), style="incidence")
    >>> [label.get_text() for label in ax.get_yticklabels()]
    ['a', 'b', 'c', 'd']
    """
    check_choice("style", style, STYLES)
    load_module("matplotlib")
    selection = select_subgraph(H, node, color_by)
    if style in ("incidence", "upset") and (pos is not None or size_by is not None):
        raise InputError(
            t"{Argument('pos')} and {Argument('size_by')} do not apply to {Argument('style', style)}."
        )
    geometry: artists.Geometry = None
    scale = 1.0
    if style == "upset":
        geometry = count_intersections(selection)
    elif style != "incidence":
        nodes = find_indices(H.node_ids, selection.H.node_ids)
        points = None
        if pos is not None:
            points = _get_node_values(H, pos, "pos", nodes, (2,))
            scale = _compute_pixel_scale(points)
            points = points * [scale, -scale]
        geometry = build_diagram(selection, style, np.random.default_rng(random_state), points)
        if size_by is not None:
            geometry = _resize_markers(geometry, _get_node_sizes(H, size_by, nodes))
    if ax is None:
        ax = pyplot.subplots(figsize=artists.compute_figure_size(selection, geometry), layout="constrained")[
            1
        ]
    artists.draw_geometry(ax, selection, geometry, scale=scale, with_labels=with_labels, legend=legend)
    return ax


def compute_positions(H: Hypergraph, *, random_state: RandomStateLike = 0) -> dict[Hashable, FloatArray]:
    """Compute node positions for `pos`, so that several plots share one layout.

    Parameters
    ----------
    H : Hypergraph
        The hypergraph.
    random_state : int or numpy.random.Generator, default=0
        Seed of the layout.

    Returns
    -------
    dict
        The coordinates ``(x, y)`` of each node id, from a Kamada-Kawai layout of the bipartite graph. Neighbors
        are about one unit apart.

    Raises
    ------
    LimitError
        Past 2,000 nodes and edges together.

    Examples
    --------
    >>> list(compute_positions(Hypergraph.from_edges([["a", "b"], ["b", "c"]])))
    ['a', 'b', 'c']
    """
    hint = "Select a part with hr.transforms.induce_subhypergraph."
    check_limit("nodes and groups to lay out", H.n_nodes + H.n_edges, MAX_LAYOUT_VERTICES, hint)
    points = compute_layout(H, _NODE_SPACING, np.random.default_rng(random_state), with_edges=False)
    return dict(zip(H.node_ids.tolist(), points / _NODE_SPACING, strict=True))


def _get_node_values(
    H: Hypergraph, values: Any, name: str, nodes: IntArray, shape: tuple[int, ...]
) -> FloatArray:
    """Return the finite numbers, of `shape`, that `values` has for each of the node indices `nodes`."""
    if isinstance(values, Mapping):
        # A layout of a larger hypergraph has other nodes too.
        rows = [values.get(node, np.full(shape, np.nan)) for node in H.node_ids.tolist()]
    else:
        rows = align_by_id(H.node_ids, values, name=name)
    expected = "a pair (x, y)" if shape else "a number"
    try:
        numbers = np.array(rows, dtype=float).reshape(H.n_nodes, *shape)[nodes]
    except TypeError, ValueError:
        raise InputError(t"{Argument(name)} must have {expected} for each node.") from None
    is_missing = ~np.isfinite(numbers).all(axis=tuple(range(1, numbers.ndim)))
    if is_missing.any():
        raise InputError(t"{Argument(name)} lacks {expected} for {listing(H.node_ids[nodes[is_missing]])}.")
    return numbers


def _get_node_sizes(H: Hypergraph, size_by: str | Labels, nodes: IntArray) -> FloatArray:
    if isinstance(size_by, str):
        check_choice("size_by", size_by, H.node_attrs)
    sizes = _get_node_values(
        H, H.node_attrs[size_by] if isinstance(size_by, str) else size_by, "size_by", nodes, ()
    )
    if (sizes < 0).any():
        raise InputError(t"{Argument('size_by')} must not be negative; got {sizes.min():g}.")
    return sizes


def _resize_markers(diagram: Diagram, sizes: FloatArray) -> Diagram:
    areas = np.array([sizes[nodes].sum() for nodes in diagram.markers])
    radii = _MAX_RADIUS * np.sqrt(areas / (areas.max(initial=0) or 1))
    return replace(diagram, radii=np.maximum(radii, _MIN_RADIUS))


def _compute_pixel_scale(points: FloatArray) -> float:
    """Return the pixels for each data unit at which the nodes are about `_NODE_SPACING` apart."""
    distinct = np.unique(points, axis=0)
    if len(distinct) < 2:
        return _NODE_SPACING
    return _NODE_SPACING / float(np.median(KDTree(distinct).query(distinct, k=2)[0][:, 1]))
