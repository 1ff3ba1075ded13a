"""Conversions for NetworkX and igraph, through the bipartite incidence graph."""

from typing import Any

from hedgerow.core.hypergraph import Hypergraph
from hedgerow.io.bipartite import SIDE_ATTRIBUTE, build_bipartite_graph, convert_graph
from hedgerow.io.graph import convert_igraph, convert_networkx
from hedgerow.io.interop.dropped_fields import warn_dropped_fields
from hedgerow.io.optional_imports import import_library
from hedgerow.io.records import Attrs

_EDGE_TAG = "edge"


def to_networkx(H: Hypergraph) -> Any:
    """Convert a hypergraph to its bipartite graph in NetworkX. For the pairs, see `transforms.clique_projection`.

    Parameters
    ----------
    H : Hypergraph
        The hypergraph.

    Returns
    -------
    networkx.Graph
        A node keeps its id and has ``bipartite=0``. An edge is ``("edge", id)`` and has ``bipartite=1``.

    Raises
    ------
    MissingExtraError
        If NetworkX is not installed.
    """
    graph = build_bipartite_graph(H)
    other = import_library("networkx").Graph()
    warn_dropped_fields(H, "NetworkX")
    names = [*graph.names[: H.n_nodes], *((_EDGE_TAG, edge_id) for edge_id in graph.names[H.n_nodes :])]
    other.graph.update(H.metadata)
    other.add_nodes_from(zip(names, graph.attrs, strict=True))
    other.add_edges_from((names[u], names[v], attrs) for u, v, attrs in graph.links)
    return other


def from_networkx(other: Any) -> Hypergraph:
    """Convert a NetworkX graph to a hypergraph.

    Parameters
    ----------
    other : networkx.Graph
        The vertex attribute ``bipartite`` is 0 for nodes and 1 for edges. Without it, each link becomes an edge.

    Returns
    -------
    Hypergraph

    Raises
    ------
    InputError
        If a link joins two vertices of one side.
    """
    graph = convert_networkx(other)
    graph.names = [
        name[1] if isinstance(name, tuple) and name[:-1] == (_EDGE_TAG,) else name for name in graph.names
    ]
    return convert_graph(graph)


def to_igraph(H: Hypergraph) -> Any:
    """Convert a hypergraph to its bipartite graph in igraph.

    Parameters
    ----------
    H : Hypergraph
        The hypergraph.

    Returns
    -------
    igraph.Graph
        The nodes, then the edges. The attribute ``name`` is the id, and ``type`` is true for edges.

    Raises
    ------
    MissingExtraError
        If igraph is not installed.
    """
    graph = build_bipartite_graph(H)
    warn_dropped_fields(H, "igraph")
    vertex_attrs = _transpose_rows(graph.attrs)
    vertex_attrs |= {"name": graph.names, "type": list(map(bool, vertex_attrs.pop(SIDE_ATTRIBUTE, [])))}
    return import_library("igraph").Graph(
        n=len(graph.names),
        edges=[(u, v) for u, v, _ in graph.links],
        graph_attrs=dict(H.metadata),
        vertex_attrs=vertex_attrs,
        edge_attrs=_transpose_rows([attrs for _, _, attrs in graph.links]),
    )


def _transpose_rows(rows: list[Attrs]) -> dict[str, list[Any]]:
    keys = dict.fromkeys(key for row in rows for key in row)
    return {key: [row.get(key) for row in rows] for key in keys}


def from_igraph(other: Any) -> Hypergraph:
    """Convert an igraph graph to a hypergraph.

    Parameters
    ----------
    other : igraph.Graph
        The vertex attribute ``type`` is true for edges. Without it, each link becomes an edge.

    Returns
    -------
    Hypergraph
    """
    return convert_graph(convert_igraph(other))
