"""Incremental construction of a hypergraph."""

from collections.abc import Hashable, Iterable
from typing import Any, Self

from hedgerow.core.edge_lists import to_member_lists
from hedgerow.core.errors import InputError
from hedgerow.core.hypergraph import Hypergraph


class HypergraphBuilder:
    """Collects nodes and edges one at a time, in O(1) each, and then builds an immutable `Hypergraph`.

    Parameters
    ----------
    directed : bool, default=False
        Whether each edge is a pair ``(tail, head)`` of member lists.

    Examples
    --------
    >>> builder = HypergraphBuilder().add_node("a", age=30).add_edge(["a", "b"], id="first", room=1)
    >>> H = builder.add_edge(["b", "c"]).build()
    >>> list(H.edges), H.nodes["a"].attrs["age"], H.nodes["b"].degree
    (['first', 0], 30, 2)
    """

    def __init__(self, *, directed: bool = False) -> None:
        self._kind = "directed" if directed else "undirected"
        self._nodes: dict[Hashable, None] = {}
        self._edges: dict[Hashable, Any] = {}
        self._fields: dict[str, dict[Hashable, Any]] = {}
        self._attrs: dict[str, dict[str, dict[Hashable, Any]]] = {"node_attrs": {}, "edge_attrs": {}}
        self._next_edge_id = 0

    def add_node(self, id: Hashable, *, weight: float | None = None, **attrs: Any) -> Self:
        """Add a node, or update the values of one. Nodes that are added this way come first in the node order.

        Parameters
        ----------
        id : hashable
            The node's id.
        weight : float, optional
            Its weight.
        **attrs
            Its attributes.

        Returns
        -------
        self
        """
        self._nodes[id] = None
        self._store_values(id, {"node_weights": weight}, "node_attrs", attrs)
        return self

    def add_edge(
        self,
        members: Iterable[Any],
        *,
        id: Hashable = None,
        weight: float | None = None,
        time: Any = None,
        **attrs: Any,
    ) -> Self:
        """Add an edge. Unknown members become nodes.

        Parameters
        ----------
        members : iterable
            The ids of the members or, if the builder is directed, ``(tail, head)``.
        id : hashable, optional
            The edge's id. Default: the next unused integer.
        weight : float, optional
            Its weight.
        time : number or datetime, optional
            Its time.
        **attrs
            Its attributes.

        Returns
        -------
        self

        Raises
        ------
        InputError
            If `id` is in use, or `members` is not a collection.
        """
        if id is None:
            while self._next_edge_id in self._edges:
                self._next_edge_id += 1
            id = self._next_edge_id
        if id in self._edges:
            raise InputError(f"There is already an edge with id={id!r}.", parameter="id")
        # Copy the lists, since a caller may reuse them for the next edge.
        if self._kind == "directed":
            self._edges[id] = [list(side) for side in to_member_lists(members)]
        else:
            self._edges[id] = list(to_member_lists([members])[0])
        self._store_values(id, {"edge_weights": weight, "times": time}, "edge_attrs", attrs)
        return self

    def build(self) -> Hypergraph:
        """Return the hypergraph of all that was added so far. The builder can still be extended."""
        fields: dict[str, Any] = self._fields | self._attrs
        return Hypergraph.from_edges(self._edges, nodes=self._nodes, kind=self._kind, **fields)

    def _store_values(
        self, id: Hashable, fields: dict[str, Any], attrs_name: str, attrs: dict[str, Any]
    ) -> None:
        for name, value in fields.items():
            if value is not None:
                self._fields.setdefault(name, {})[id] = value
        for name, value in attrs.items():
            self._attrs[attrs_name].setdefault(name, {})[id] = value
