"""The part of a hypergraph that a drawing is about, with its colors."""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np

from hedgerow.core.algorithms.edge_hashing import find_first_occurrences
from hedgerow.core.array_types import IntArray
from hedgerow.core.errors import counted
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.ids import require_indices
from hedgerow.core.labels import Labels
from hedgerow.core.names import get_edge_titles
from hedgerow.core.runtime.formatting import truncate_label
from hedgerow.core.transforms import take_edges, take_nodes
from hedgerow.plotting.coloring import build_coloring
from hedgerow.plotting.palette import GREY, get_color


@dataclass(frozen=True, eq=False)
class Selection:
    """The distinct non-empty edges to draw, and their nodes. The edge ids of ``H`` are the titles, if any.

    ``highlighted`` is a node index of ``H``, or -1. The codes are indices into the palette, -1 for grey, and None
    if that level is not colored by a column. ``legend`` has ``(name, color)`` pairs.
    """

    H: Hypergraph
    highlighted: int
    node_codes: IntArray | None
    edge_codes: IntArray | None
    legend: list[tuple[str, str]]
    caption: str


def select_subgraph(H: Hypergraph, node: Hashable = None, color_by: str | Labels | None = None) -> Selection:
    """Select all of `H` or, with the id `node`, the edges that contain that node."""
    coloring = None if color_by is None else build_coloring(H, color_by)
    nodes = np.arange(H.n_nodes)
    edges = np.arange(H.n_edges)
    highlighted = -1
    caption = f"{counted(H.n_nodes, 'node')} in {counted(H.n_edges, 'group')}."
    if node is not None:
        index = require_indices(H.node_ids, [node], "node", spelled=True)[0]
        edges = H.owners[H.members == index]
        nodes = np.union1d(take_edges(H, edges).members, [index])
        highlighted = int(np.searchsorted(nodes, index))
        others = counted(len(nodes) - 1, "other node")
        caption = f"{truncate_label(node)} is in {counted(len(edges), 'group')}, with {others}."
    is_drawn = (find_first_occurrences(H)[edges] == edges) & (H.sizes[edges] > 0)
    if not is_drawn.all():
        caption += " Repeated groups are drawn once, and empty ones not at all."
    edges = edges[is_drawn]
    titles = get_edge_titles(H)
    H = H.replace(directions=None, edge_ids=H.edge_ids if titles is None else titles)
    subgraph = take_nodes(take_edges(H, edges), nodes)
    if coloring is None:
        return Selection(subgraph, highlighted, None, None, [], caption)
    codes = coloring.codes[nodes if coloring.level == "node" else edges]
    legend = [(coloring.names[code], get_color(code)) for code in np.unique(codes[codes >= 0]).tolist()]
    if (codes < 0).any():
        legend.append(("other or none", GREY))
    if coloring.level == "node":
        return Selection(subgraph, highlighted, codes, None, legend, caption)
    return Selection(subgraph, highlighted, None, codes, legend, caption)
