"""A page that draws a reconstruction over its graph."""

import os
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import breadth_first_order, minimum_spanning_tree

from hedgerow.core.array_types import FloatArray, IntArray, RandomStateLike
from hedgerow.core.errors import counted
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.runtime.formatting import format_list, format_percent, truncate_label
from hedgerow.core.runtime.progress import track_stage
from hedgerow.core.transforms import take_edges
from hedgerow.plotting import layout as layout
from hedgerow.plotting.diagram import MAX_EDGES, MAX_NODES, Label
from hedgerow.plotting.palette import PALETTE
from hedgerow.reconstruction import Reconstruction, Uncertainty, build_edge_table
from hedgerow.report import charts as charts
from hedgerow.report import svg as svg
from hedgerow.report.blocks import Bar, Block, Download, Picture, Row, Section, Table, Text, Tiles
from hedgerow.report.page import write_page

_MAX_TABLE_ROWS = 12
_MAX_LISTED_MEMBERS = 12
_MAX_DOWNLOAD_ROWS = 250_000
_MAX_LABEL_LENGTH = 22
_INITIAL_SPACING_PIXELS = 40
_MEMBER_SPACING_PIXELS = 34.0
_NON_MEMBER_SPACING_PIXELS = 76.0
_CONTRACTION_ITERATIONS = 150
_DEFAULT_PROBABILITY = 0.7
"""The probability that sets the opacity of an edge if the posterior was not sampled."""
_MARGIN_PIXELS = (80, 30)


def write_reconstruction(
    result: Reconstruction,
    path: str | os.PathLike[str] = "groups.html",
    *,
    title: str = "Your graph",
    random_state: RandomStateLike = 0,
) -> None:
    """Write a self-contained page that draws the edges over the graph, shaded by any posterior probability.

    Parameters
    ----------
    result : Reconstruction
        The result of `hedgerow.reconstruction.reconstruct`.
    path : str or os.PathLike, default="groups.html"
        The HTML file.
    title : str, default="Your graph"
        The title of the page.
    random_state : int or numpy.random.Generator, default=0
        The seed of the layout.

    Raises
    ------
    InputError
        If the file cannot be written.
    """
    H = result.hypergraph
    findings = result.format_findings()
    tiles = [
        (f"{H.n_nodes:,}", "nodes"),
        (f"{result.pairs.n_pairs:,}", "pairs"),
        (f"{np.count_nonzero(H.sizes > 2):,}", "groups of three or more"),
        (f"{result.bits:,.0f}", "bits"),
    ]
    blocks: list[Block] = [Tiles(tiles)]
    if H.n_edges:
        with track_stage("Drawing the groups"):
            blocks.append(_draw_reconstruction(result, np.random.default_rng(random_state)))
        blocks.append(_tabulate_edges(H, np.arange(H.n_edges), "The largest groups"))
        blocks.append(
            Download(
                "groups.csv", build_edge_table(take_edges(H, np.arange(min(H.n_edges, _MAX_DOWNLOAD_ROWS))))
            )
        )
    blocks += [Text(note, small=True) for note in result.pairs.notes]
    sections = [
        Section("Groups", findings["groups"], blocks),
        Section("Evidence", findings["evidence"], [Text(findings["length"]), _compare_baselines(result)]),
    ]
    if result.uncertainty is not None:
        sections.append(
            Section("Uncertainty", findings["uncertainty"], _build_posterior_blocks(result.uncertainty))
        )
    write_page(path, title, sections, kicker="Reconstruction")


def _compare_baselines(result: Reconstruction) -> Row:
    all_lengths = {
        "These groups": result.bits,
        "Shortest found": None if result.method == "shortest" else result.bits_shortest,
        "All pairs": result.bits_pairs,
        "Maximal cliques": result.bits_cliques,
    }
    lengths = {name: bits for name, bits in all_lengths.items() if bits is not None}
    rows = [(name, Bar(f"{bits:,.0f}", bits / max(*lengths.values(), 1))) for name, bits in lengths.items()]
    size_histogram = charts.build_histogram(result.hypergraph.sizes, "members", "groups", "Sizes")
    return Row([Table(["Description", "Bits"], rows, "Shorter is more probable"), size_histogram])


def _build_posterior_blocks(posterior: Uncertainty) -> list[Block]:
    download = Download("probabilities.csv", posterior.to_frame())
    edges = np.flatnonzero(posterior.is_uncertain)
    if not len(edges):
        return [download]
    edges = edges[np.argsort(-posterior.entropy[edges], kind="stable")]
    return [
        _tabulate_edges(
            posterior.annotate(posterior.groups), edges, "The least certain groups, chosen or not"
        ),
        download,
    ]


def _format_members(H: Hypergraph, edge: int) -> str:
    return format_list(H.node_ids[H.members_of(edge)].tolist(), _MAX_LISTED_MEMBERS)


def _tabulate_edges(H: Hypergraph, edges: IntArray, caption: str) -> Table:
    edges = edges[:_MAX_TABLE_ROWS]
    header = ["Members", "Size"]
    rows: list[list[Any]] = [[_format_members(H, edge), int(H.sizes[edge])] for edge in edges.tolist()]
    if "probability" in H.edge_attrs:
        header.append("Probability")
        for row, probability in zip(rows, H.edge_attrs["probability"][edges], strict=True):
            row.append(Bar(format_percent(probability), probability))
    return Table(header, rows, caption)


def _select_visible_nodes(H: Hypergraph) -> IntArray:
    """Return the non-isolated nodes or, if they are too many, those nearest to the largest edges."""
    if np.count_nonzero(H.degrees) <= MAX_NODES:
        return np.flatnonzero(H.degrees)
    # A search of the bipartite graph keeps the edges whole.
    adjacency = sparse.block_array([[None, H.incidence], [H.incidence.T, None]], format="csr")
    is_visible = np.zeros(H.n_nodes, dtype=bool)
    while (capacity := MAX_NODES - np.count_nonzero(is_visible)) > 0:
        start = H.n_nodes + H.owners[np.argmin(is_visible[H.members])]
        order = breadth_first_order(adjacency, start, return_predecessors=False)
        is_visible[order[order < H.n_nodes][:capacity]] = True
    return np.flatnonzero(is_visible)


def _draw_reconstruction(result: Reconstruction, rng: np.random.Generator) -> Picture:
    H = result.hypergraph
    nodes = _select_visible_nodes(H)
    point_indices = np.full(H.n_nodes, -1)
    point_indices[nodes] = np.arange(len(nodes))
    visible_sizes = np.bincount(H.owners[point_indices[H.members] >= 0], minlength=H.n_edges)
    visible_edges = np.flatnonzero(visible_sizes > 2)
    edges = visible_edges[:MAX_EDGES].tolist()
    member_lists = [point_indices[H.members_of(edge)] for edge in edges]
    member_lists = [members[members >= 0] for members in member_lists]
    links = point_indices[result.pairs.ends]
    links = links[(links >= 0).all(axis=1)]
    points = _compute_positions(member_lists, links, len(nodes), rng)

    path = "".join(f"M{x0:.1f} {y0:.1f}L{x1:.1f} {y1:.1f}" for (x0, y0), (x1, y1) in points[links].tolist())
    elements = [f'<path d="{path}" stroke="#47534d" stroke-opacity="0.2" stroke-width="0.7"/>']
    for index, (edge, members) in enumerate(zip(edges, member_lists, strict=True)):
        elements.append(_render_edge(H, edge, points, members, index))
    elements += _render_nodes(H, nodes, points)
    caption = "Lines are pairs, and each shape is a group of three or more"
    caption += "." if result.uncertainty is None else ": the paler, the less certain."
    if len(nodes) < np.count_nonzero(H.degrees) or len(edges) < len(visible_edges):
        caption += f" Shown: {len(nodes)} nodes around the largest group, in {counted(len(edges), 'group')}."
    low = points.min(axis=0) - _MARGIN_PIXELS
    high = points.max(axis=0) + _MARGIN_PIXELS
    return Picture(svg.render_document(elements, low, high, caption, []))


def _compute_positions(
    member_lists: list[IntArray], links: IntArray, node_count: int, rng: np.random.Generator
) -> FloatArray:
    """Lay out the edges and, of the other links, only a spanning forest, so that the edges stay compact."""
    H = Hypergraph.from_edges(member_lists, nodes=range(node_count))
    adjacency = sparse.coo_array((np.ones(len(links)), links.T.astype(np.int32)), (node_count, node_count))
    forest = np.column_stack(minimum_spanning_tree(adjacency).nonzero())
    connecting_links = forest[(H.degrees[forest] == 0).any(axis=1)]
    skeleton = Hypergraph.from_edges([*member_lists, *connecting_links], nodes=range(node_count))
    return _contract_edges(layout.compute_layout(skeleton, _INITIAL_SPACING_PIXELS, rng, with_edges=False), H)


def _contract_edges(points: FloatArray, H: Hypergraph) -> FloatArray:
    """Pull the members of each edge to its centroid and repel other nodes, so that outlines seldom cross."""
    B = H.incidence.toarray()
    degrees = H.degrees[:, None]
    spacing = np.where(B @ B.T > 0, _MEMBER_SPACING_PIXELS, _NON_MEMBER_SPACING_PIXELS)
    for attraction in np.linspace(0.5, 0.03, _CONTRACTION_ITERATIONS):
        centroids = B.T @ points / H.sizes[:, None]
        points = points + attraction * (B @ centroids - degrees * points) / (degrees + 1)
        # Repulsion starts weak, which lets entangled edges pass through each other.
        points = layout.push_apart(points, spacing, 0.02 + 0.3 * (0.5 - attraction))
    return points


def _render_edge(H: Hypergraph, edge: int, points: FloatArray, members: IntArray, index: int) -> str:
    label = _format_members(H, edge)
    probability = _DEFAULT_PROBABILITY
    if "probability" in H.edge_attrs:
        probability = float(H.edge_attrs["probability"][edge])
        label += f": {format_percent(probability)}"
    radius = 10 + 2 * (index % 3)  # Three radii keep coincident outlines distinguishable.
    polygons, _ = layout.compute_outline(points, members, radius - 12)
    return (
        f'<g class="group" opacity="{0.06 + 0.44 * probability:.3f}"><title>{svg.escape_text(label)}</title>'
        f"{svg.render_dilated_polygons(polygons, PALETTE[index % len(PALETTE)], radius)}</g>"
    )


def _render_nodes(H: Hypergraph, nodes: IntArray, points: FloatArray) -> list[str]:
    node_ids = H.node_ids[nodes].tolist()
    names = [truncate_label(node_id, _MAX_LABEL_LENGTH) for node_id in node_ids]
    labeled = layout.select_non_overlapping_labels(
        points, np.array(list(map(len, names))), np.argsort(-H.degrees[nodes])
    )
    circles = [
        f'<circle cx="{x:.1f}" cy="{y:.1f}" r="3"><title>{svg.escape_text(truncate_label(node_id))}</title></circle>'
        for node_id, (x, y) in zip(node_ids, points.tolist(), strict=True)
    ]
    labels = [Label(points[index, 0], points[index, 1] - 7, names[index], "node") for index in labeled]
    return [*circles, *map(svg.render_label, labels)]
