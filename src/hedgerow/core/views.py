"""Read-only access to the nodes and edges of a hypergraph by id."""

from abc import abstractmethod
from collections.abc import Callable, Hashable, Iterator, Mapping
from functools import cached_property
from typing import Any, ClassVar, Protocol, Self

import numpy as np
lazy import polars as pl

from hedgerow.core.array_types import Array, IntArray
from hedgerow.core.errors import InputError, counted, listing
from hedgerow.core.fields import HEAD, TAIL
from hedgerow.core.numerics.arrays import gather_row_indices
from hedgerow.core.result_frames import build_frame


class _Structure(Protocol):
    """The part of `Hypergraph` that views use. `Hypergraph` imports this module."""

    def __getattribute__(self, name: str) -> Any: ...


class UnknownIdError(InputError, KeyError):
    """A view has no node or edge with this id."""


class _Element:
    """One node or edge."""

    _level: ClassVar[str]

    def __init__(self, H: _Structure, index: int) -> None:
        self._H = H
        self._index = index

    @property
    def id(self) -> Any:
        """The user's id."""
        return getattr(self._H, f"{self._level}_ids").item(self._index)

    @property
    def index(self) -> int:
        """The index in every per-node or per-edge array of the hypergraph."""
        return self._index

    @property
    def weight(self) -> float:
        """The weight, or 1 if it has none."""
        weights = getattr(self._H, f"{self._level}_weights")
        return 1.0 if weights is None or np.isnan(weights[self._index]) else float(weights[self._index])

    @property
    def attrs(self) -> Mapping[str, Any]:
        """The value of each attribute."""
        columns = getattr(self._H, f"{self._level}_attrs")
        return frozendict((name, column.item(self._index)) for name, column in columns.items())

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.id!r})"


class Node(_Element):
    """One node, as ``H.nodes[id]`` returns it. Its lists contain ids, in the hypergraph's order."""

    _level = "node"

    @property
    def degree(self) -> int:
        """The number of edges that contain the node."""
        return int(self._H.degrees[self._index])

    @property
    def edges(self) -> list[Any]:
        """The ids of those edges."""
        return list(self._H.edge_ids[self._get_edge_indices()].tolist())

    @property
    def neighbors(self) -> list[Any]:
        """The ids of the other nodes in those edges."""
        nodes = self._H.members[gather_row_indices(self._H.indptr, self._get_edge_indices())]
        return list(self._H.node_ids[np.setdiff1d(nodes, self._index)].tolist())

    def _get_edge_indices(self) -> Any:
        indptr, edges = self._H.by_node
        return edges[indptr[self._index] : indptr[self._index + 1]]


class Edge(_Element):
    """One edge, as ``H.edges[id]`` returns it. Its lists contain ids, in the hypergraph's order."""

    _level = "edge"

    @property
    def size(self) -> int:
        """The number of members."""
        return int(self._H.sizes[self._index])

    @property
    def members(self) -> list[Any]:
        """The ids of the members."""
        return list(self._H.node_ids[self._H.members_of(self._index)].tolist())

    @property
    def tail(self) -> list[Any]:
        """The ids of the members in the tail; none if the hypergraph has no directions."""
        return self._select_members(TAIL)

    @property
    def head(self) -> list[Any]:
        """The ids of the members in the head; none if the hypergraph has no directions."""
        return self._select_members(HEAD)

    @property
    def time(self) -> Any:
        """The time, or None if the hypergraph has no times."""
        return None if self._H.times is None else self._H.times[self._index]

    @property
    def neighbors(self) -> list[Any]:
        """The ids of the other edges that intersect this one."""
        indptr, edges = self._H.by_node
        intersecting = edges[gather_row_indices(indptr, self._H.members_of(self._index))]
        return list(self._H.edge_ids[np.setdiff1d(intersecting, self._index)].tolist())

    def _select_members(self, direction: int) -> list[Any]:
        if self._H.directions is None:
            return []
        directions = self._H.directions[self._H.indptr[self._index] : self._H.indptr[self._index + 1]]
        return [member for member, bits in zip(self.members, directions, strict=True) if bits & direction]


class _View[T: _Element](Mapping[Any, T]):
    _element_class: type[T]

    def __init__(self, H: _Structure, indices: IntArray) -> None:
        self._H = H
        self._indices = indices

    @property
    def _level(self) -> str:
        return self._element_class._level

    @property
    def _ids(self) -> Any:
        return getattr(self._H, f"{self._level}_ids")[self._indices]

    @cached_property
    def _index_by_id(self) -> dict[Hashable, int]:
        return dict(zip(self._ids.tolist(), self._indices.tolist(), strict=True))

    @abstractmethod
    def _get_structural_columns(self) -> dict[str, Array | None]:
        """Return the columns of `to_frame` that precede the attributes, for the whole hypergraph."""

    def _get_columns(self) -> dict[str, Array]:
        columns = {
            name: values for name, values in self._get_structural_columns().items() if values is not None
        }
        for name, values in getattr(self._H, f"{self._level}_attrs").items():
            while name in columns or name == self._level:
                name += "_"
            columns[name] = values
        return {name: values[self._indices] for name, values in columns.items()}

    def filter(self, predicate: Callable[[T], bool] | None = None, /, **conditions: Any) -> Self:
        """Select the nodes or edges that meet every condition.

        Parameters
        ----------
        predicate : callable, optional
            A function of a `Node` or an `Edge`.
        **conditions
            For a column of `to_frame`, the value that it must have, a list of such values, or a predicate.

        Returns
        -------
        NodeView or EdgeView
            A view of the selection.

        Raises
        ------
        InputError
            If a condition names no column.
        """
        columns = self._get_columns()
        is_selected = np.ones(len(self), dtype=bool)
        for name, condition in conditions.items():
            if name not in columns:
                raise InputError(
                    f"The {self._level}s have no column {name!r}. They have: {listing(columns, 20)}."
                )
            is_selected &= match_condition(columns[name], condition)
        indices = self._indices[is_selected]
        if predicate is not None:
            indices = indices[
                [bool(predicate(self._element_class(self._H, index))) for index in indices.tolist()]
            ]
        return type(self)(self._H, indices)

    def to_frame(self) -> pl.DataFrame:
        """Return a frame with the id, the degree or size, any weight and time, and the attributes."""
        return build_frame(self._level, self._ids, self._get_columns())

    def __getitem__(self, key: Hashable) -> T:
        if key not in self._index_by_id:
            examples = listing(self._ids[:3].tolist())
            raise UnknownIdError(
                f"There is no {self._level} {key!r}. The {self._level}s look like {examples}."
            )
        return self._element_class(self._H, self._index_by_id[key])

    def __contains__(self, key: object) -> bool:
        return key in self._index_by_id

    def __iter__(self) -> Iterator[Any]:
        yield from self._ids.tolist()

    def __len__(self) -> int:
        return len(self._indices)

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and self._H == other._H and list(self) == list(other)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({counted(len(self), self._level)}: {listing(self._ids[:5].tolist())})"


class NodeView(_View[Node]):
    """A read-only mapping from node id to `Node`, as ``H.nodes`` returns it."""

    _element_class = Node

    def _get_structural_columns(self) -> dict[str, Array | None]:
        return {"degree": self._H.degrees, "weight": self._H.node_weights}


class EdgeView(_View[Edge]):
    """A read-only mapping from edge id to `Edge`, as ``H.edges`` returns it."""

    _element_class = Edge

    def _get_structural_columns(self) -> dict[str, Array | None]:
        return {"size": self._H.sizes, "weight": self._H.edge_weights, "time": self._H.times}


def match_condition(values: Array, condition: Any) -> Array:
    """Return which values equal `condition`, are in it if it is a collection, or satisfy it if it is a predicate."""
    allowed = list(condition) if isinstance(condition, list | tuple | set | range) else [condition]
    predicate = condition if callable(condition) else allowed.__contains__
    return np.array([value is not None and bool(predicate(value)) for value in values.tolist()], dtype=bool)
