"""An ordinary graph with attributes, the common form of graph files and graph libraries."""

from dataclasses import dataclass, field
from typing import Any

from hedgerow.core.array_types import Array, FloatArray, IntArray


@dataclass
class Graph:
    """Vertices and links, each with a dictionary of attributes. Self-loops and parallel links are kept.

    Parameters
    ----------
    names : list, optional
        The name of each vertex.
    attrs : list of dict, optional
        The attributes of each vertex.
    links : list of (int, int, dict), optional
        For each link, the indices of its endpoints and its attributes, which include any ``weight``.
    is_directed : bool, default=False
        Whether the links are directed.
    metadata : dict, optional
        The attributes of the graph.
    """

    names: list[Any] = field(default_factory=list)
    attrs: list[dict[str, Any]] = field(default_factory=list)
    links: list[tuple[int, int, dict[str, Any]]] = field(default_factory=list)
    is_directed: bool = False
    metadata: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class EdgeList:
    """The links of a graph as they were listed, which may include self-loops, duplicates and both directions.

    Attributes
    ----------
    node_ids : ndarray
        The id of each node.
    endpoints : ndarray of int of shape (n_links, 2)
        The node indices of each link.
    weights : ndarray of float or None
        The weight of each link, NaN where missing.
    notes : tuple of str
        What was inferred or skipped.
    """

    node_ids: Array
    endpoints: IntArray
    weights: FloatArray | None = None
    notes: tuple[str, ...] = ()


def convert_networkx(other: Any) -> Graph:
    """Return a NetworkX graph as a `Graph`."""
    index_by_name = {name: index for index, name in enumerate(other)}
    links = [(index_by_name[u], index_by_name[v], attrs) for u, v, attrs in other.edges(data=True)]
    vertex_attrs = [attrs for _, attrs in other.nodes(data=True)]
    return Graph(list(other), vertex_attrs, links, other.is_directed(), dict(other.graph))


def convert_igraph(other: Any) -> Graph:
    """Return an igraph graph as a `Graph`. A vertex without a ``name`` is named by its index."""

    def get_attributes(element: Any) -> dict[str, Any]:
        return {key: value for key, value in element.attributes().items() if value is not None}

    vertex_attrs = list(map(get_attributes, other.vs))
    names = [attrs.pop("name", index) for index, attrs in enumerate(vertex_attrs)]
    links = [(link.source, link.target, get_attributes(link)) for link in other.es]
    return Graph(
        names, vertex_attrs, links, other.is_directed(), {key: other[key] for key in other.attributes()}
    )
