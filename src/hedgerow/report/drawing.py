"""An SVG picture of a small hypergraph, or of the edges that contain one node."""

import os
from collections.abc import Hashable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
lazy import polars as pl

from hedgerow import io
from hedgerow.core.array_types import Array, RandomStateLike
from hedgerow.core.errors import InputError, check_choice, load_module
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.labels import Labels
from hedgerow.plotting.diagram import Diagram, build_diagram
from hedgerow.plotting.selection import Selection, select_subgraph
from hedgerow.plotting.upset import UpSet, count_intersections
from hedgerow.report.svg import render_diagram, render_upset

_HTML_HEADER = (
    '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n'
    '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
    '<link rel="icon" href="data:,">\n<title>Hedgerow</title>\n'
)


@dataclass(frozen=True)
class Drawing:
    """The result of `draw`. A notebook displays it as a picture.

    Parameters
    ----------
    svg : str
        The SVG document.
    style : {"outlines", "bipartite", "upset"}
        The style that was used.
    caption : str
        How to read the picture, and what was omitted.
    """

    svg: str = field(repr=False)
    style: str
    caption: str
    _marker_ids: list[Array] = field(default_factory=list, repr=False, compare=False)
    _plot: tuple[Selection, Diagram | UpSet] | None = field(default=None, repr=False, compare=False)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the picture to a file.

        Parameters
        ----------
        path : path-like
            The file, with the suffix ``.svg`` or ``.html`` or, with the ``plot`` extra, ``.pdf`` or ``.png``.

        Raises
        ------
        InputError
            If `path` has another suffix.
        """
        suffix = Path(path).suffix.lower()
        if suffix in (".svg", ".html", ".htm"):
            content = (self.svg if suffix == ".svg" else _HTML_HEADER + self.svg).encode()
        elif suffix in (".pdf", ".png") and self._plot:
            content = load_module("hedgerow.plotting.artists").render_figure(*self._plot, suffix[1:])
        else:
            raise InputError(f"Cannot write a drawing as {path}. End the name in .svg, .html, .pdf or .png.")
        with io.atomic(path) as temporary_path:
            temporary_path.write_bytes(content)

    def to_dict(self) -> dict[str, str]:
        """Summarize the picture.

        Returns
        -------
        dict
            ``style`` and ``caption``.
        """
        return {"style": self.style, "caption": self.caption}

    def to_frame(self) -> pl.DataFrame:
        """List the nodes that the picture shows.

        Returns
        -------
        polars.DataFrame
            ``node``, as text, and ``marker``: the index of its circle or, in an UpSet plot, of its bar.
        """
        rows = [(str(node), marker) for marker, ids in enumerate(self._marker_ids) for node in ids.tolist()]
        return pl.DataFrame(rows, {"node": pl.String, "marker": pl.Int64}, orient="row")

    def _repr_svg_(self) -> str:
        return self.svg


def draw(
    H: Hypergraph,
    *,
    node: Hashable = None,
    style: str = "auto",
    color_by: str | Labels | None = None,
    random_state: RandomStateLike = 0,
) -> Drawing:
    """Draw a hypergraph, or the edges that contain one node.

    Past 60 nodes, those that are in the same edges share one numbered circle.

    Parameters
    ----------
    H : Hypergraph
        The hypergraph. Weights and directions are not shown.
    node : node id, optional
        Draw only the edges that contain this node.
    style : {"auto", "outlines", "bipartite", "upset"}, default="auto"
        ``"outlines"`` draws a shape around each edge, and ``"bipartite"`` a square joined to its members.
        ``"auto"`` uses outlines for up to 12 edges, if it finds a layout in which none covers a non-member.
        ``"upset"`` draws a bar for the nodes in each exact combination of edges.
    color_by : str, sequence or mapping, optional
        The name of a node or edge attribute, ``"time"``, or a label for each node, in node order or by node id.
    random_state : int or numpy.random.Generator, default=0
        Seed of the layout.

    Returns
    -------
    Drawing

    Raises
    ------
    InputError
        If `node`, `style` or `color_by` is unknown.
    LimitError
        If outlines are requested for more than 40 edges.

    Examples
    --------
    >>> draw(Hypergraph.from_edges([["a", "b", "c"], ["c", "d"]])).style
    'outlines'
    """
    check_choice("style", style, ("auto", "outlines", "bipartite", "upset"))
    selection = select_subgraph(H, node, color_by)
    node_ids = selection.H.node_ids
    if style == "upset":
        upset = count_intersections(selection)
        svg = render_upset(selection, upset)
        return Drawing(
            svg, style, upset.caption, [node_ids[nodes] for nodes in upset.columns], (selection, upset)
        )
    diagram = build_diagram(selection, style, np.random.default_rng(random_state))
    svg = render_diagram(selection.H, diagram)
    return Drawing(
        svg,
        diagram.style,
        diagram.caption,
        [node_ids[nodes] for nodes in diagram.markers],
        (selection, diagram),
    )
