"""The one data structure: an immutable hypergraph on CSR arrays."""

import copy
import dataclasses
import json
from collections.abc import Hashable, Iterable, Mapping, Set
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import chain, pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
lazy import polars as pl
lazy from scipy import sparse

from hedgerow.core import ids as _ids
from hedgerow.core.alignment import align_by_id, has_index
from hedgerow.core.array_types import Array, FloatArray, IntArray, SparseArray
from hedgerow.core.edge_lists import (
    _is_member_list,
    flatten_directed_edges,
    strip_row_indexes,
    to_member_lists,
)
from hedgerow.core.errors import InputError, check_choice, counted
from hedgerow.core.fields import (
    COLUMNS,
    KINDS,
    Level,
    are_fields_equal,
    check_distinct_nodes,
    convert_attribute,
    convert_field,
    convert_ids,
    convert_structure,
    freeze_array,
    split_attributes,
)
from hedgerow.core.numerics.arrays import build_indptr
from hedgerow.core.result_frames import build_frame
from hedgerow.core.runtime.html_repr import MAX_ROWS, format_value, render_summary, render_table
lazy from hedgerow.core.views import EdgeView, NodeView
lazy from hedgerow.io.tabular.frames import from_frame


@dataclass(frozen=True, eq=False, repr=False)
class Hypergraph:
    """An immutable hypergraph: nodes, and sets of them (hyperedges, or edges for short).

    Build one with `from_edges`, `from_incidence`, `from_frame` or `hedgerow.read`. Duplicate, single-member and
    empty edges and isolated nodes are all kept. Transforms return a new hypergraph. Two hypergraphs are equal if
    every field but `metadata` and `notes` is, in the same order.

    Weights, times and attributes of nodes and edges are given in order, or keyed by id: as a mapping, a pandas
    Series or an indexed frame. Each parameter becomes a read-only attribute.

    Parameters
    ----------
    indptr, members : ndarray of int
        Edge ``e`` contains the nodes at indices ``members[indptr[e]:indptr[e + 1]]``, ascending and distinct.
    node_ids, edge_ids : ndarray
        The user's ids: int64, or Python objects. ``2`` and ``"2"`` are different ids.
    node_weights, edge_weights, incidence_weights : ndarray of float, optional
        NaN marks a missing weight, which counts as 1.
    times : ndarray, optional
        One number or ``datetime64`` for each edge, in any order.
    directions : ndarray of int, optional
        For each incidence 0 (none), 1 (tail), 2 (head) or 3 (both). Methods ignore it unless they say otherwise.
    node_attrs, edge_attrs, incidence_attrs : mapping of str to ndarray, optional
        Named columns. A missing value is None, or NaN in a column of floats.
    kind : {"undirected", "directed", "asc"}, default="undirected"
        ``"asc"`` is an abstract simplicial complex, whose faces are not added.
    metadata : mapping, optional
        The file's own metadata.
    notes : tuple of str, optional
        The choices and anomalies of reading, as sentences for the user.

    Raises
    ------
    InputError
        If the arrays are inconsistent, an id is duplicated or unknown, or a value has the wrong type.

    Examples
    --------
    >>> H = Hypergraph.from_edges([["a", "b", "c"], ["b", "d"]])
    >>> H
    Hypergraph(4 nodes, 2 edges, 5 incidences)
    >>> H.degrees.tolist(), H.sizes.tolist()
    ([1, 2, 1, 1], [3, 2])
    """

    indptr: IntArray
    members: IntArray
    node_ids: Array
    edge_ids: Array
    node_weights: FloatArray | None = None
    edge_weights: FloatArray | None = None
    incidence_weights: FloatArray | None = None
    times: Array | None = None
    directions: IntArray | None = None
    node_attrs: Mapping[str, Array] = field(default_factory=dict)
    edge_attrs: Mapping[str, Array] = field(default_factory=dict)
    incidence_attrs: Mapping[str, Array] = field(default_factory=dict)
    kind: str = "undirected"
    metadata: Mapping[str, Any] = field(default_factory=dict)
    notes: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        check_choice("kind", self.kind, KINDS)
        input_node_ids = self.node_ids
        node_ids = convert_ids(input_node_ids)
        # An array that is already frozen comes from another hypergraph, which has checked it.
        if node_ids is not input_node_ids:
            check_distinct_nodes(node_ids)
        indptr, members = convert_structure(self.indptr, self.members, len(node_ids))
        self.__dict__.update(indptr=indptr, members=members, node_ids=node_ids, notes=tuple(self.notes))
        self.__dict__["edge_ids"] = convert_attribute(
            "edge_ids", convert_ids(self.edge_ids), "edge", self.n_edges
        )
        if not isinstance(self.metadata, frozendict):
            self.__dict__["metadata"] = frozendict(copy.deepcopy(dict(self.metadata)))
        for level in COLUMNS:
            self._convert_columns(level)
        self._check_member_order()

    def _check_member_order(self) -> None:
        is_valid = np.ones(self.n_incidences + 1, dtype=bool)
        is_valid[1:-1] = self.members[1:] > self.members[:-1]
        is_valid[self.indptr] = True
        if not is_valid.all():
            raise InputError(
                "members must be ascending and distinct within each edge. Hypergraph.from_positions sorts them."
            )

    def _convert_columns(self, level: Level) -> None:
        """Align, check and freeze the weights, times, directions and attributes of one level."""
        row_count = getattr(self, f"n_{level}s")
        for name in COLUMNS[level]:
            values = getattr(self, name)
            if values is not None and not name.endswith("_ids"):
                self.__dict__[name] = convert_field(
                    name, self._align_column(name, values, level), level, row_count
                )
        attrs = split_attributes(getattr(self, f"{level}_attrs"), level)
        self.__dict__[f"{level}_attrs"] = frozendict(
            (name, convert_attribute(name, self._align_column(name, values, level), level, row_count))
            for name, values in attrs.items()
        )

    def _align_column(self, name: str, values: Any, level: Level) -> Any:
        if isinstance(values, np.ndarray):
            return values
        if level != "incidence":
            return align_by_id(getattr(self, f"{level}_ids"), values, name=name, level=level)
        if isinstance(values, Mapping) or (has_index(values) and values.index.nlevels > 1):
            raise InputError(
                f"Incidences have no ids. Give {name} as a sequence, in the order of the members."
            )
        return values

    # ---- Constructors

    @classmethod
    def from_edges(
        cls,
        edges: Iterable[Iterable[Hashable]] | Mapping[Any, Iterable[Hashable]],
        *,
        nodes: Iterable[Hashable] = (),
        edge_ids: Iterable[Hashable] | None = None,
        node_weights: Any = None,
        edge_weights: Any = None,
        incidence_weights: ArrayLike | None = None,
        times: Any = None,
        directions: ArrayLike | None = None,
        node_attrs: Any = None,
        edge_attrs: Any = None,
        incidence_attrs: Any = None,
        kind: str = "undirected",
        metadata: Mapping[str, Any] | None = None,
        notes: tuple[str, ...] = (),
    ) -> Hypergraph:
        """Build a hypergraph from the members of each edge. Nodes are ordered by first appearance.

        Parameters
        ----------
        edges : iterable of iterables, or mapping
            The member ids of each edge, or a mapping from edge id to them. With ``kind="directed"`` and no
            `directions`, each edge is a pair ``(tail, head)`` of member lists.
        nodes : iterable, optional
            Ids that come first, to fix the node order or to add isolated nodes.
        edge_ids : iterable, optional
            Default: the keys of `edges`, or ``0..m-1``.
        node_weights, edge_weights, incidence_weights, times, directions : array-like, optional
            As for `Hypergraph`. Values of incidences are in the order in which `edges` lists the members.
        node_attrs, edge_attrs, incidence_attrs, metadata : mapping, optional
            As for `Hypergraph`.
        kind : {"undirected", "directed", "asc"}, default="undirected"
            As for `Hypergraph`.
        notes : tuple of str, optional
            As for `Hypergraph`.

        Returns
        -------
        Hypergraph

        Raises
        ------
        InputError
            If an edge is not a collection of ids, an id is missing, or a field is invalid.
        """
        arguments = {
            "edge_ids": edge_ids,
            "node_weights": node_weights,
            "edge_weights": edge_weights,
            "incidence_weights": incidence_weights,
            "times": times,
            "directions": directions,
            "node_attrs": node_attrs,
            "edge_attrs": edge_attrs,
            "incidence_attrs": incidence_attrs,
            "kind": kind,
            "metadata": metadata,
            "notes": notes,
        }
        fields: dict[str, Any] = {name: value for name, value in arguments.items() if value is not None}
        # NetworkX's list of edges is a mapping too, but to attributes, and it is a set, which no dict is.
        if isinstance(edges, Mapping) and not isinstance(edges, Set):
            fields["edge_ids"] = list(edges)
            edges = edges.values()
        if "edge_ids" not in fields or has_index(edges):
            fields |= strip_row_indexes(edges, fields)
        member_lists = to_member_lists(edges)
        lacks_directions = fields.get("kind") == "directed" and fields.get("directions") is None
        if lacks_directions and any(map(_is_member_list, chain.from_iterable(member_lists))):
            member_lists, fields["directions"] = flatten_directed_edges(member_lists)
        indptr = build_indptr(np.fromiter(map(len, member_lists), dtype=np.int64, count=len(member_lists)))
        declared = _ids.validate_unique_ids(nodes, "node").tolist()
        codes, node_ids = _ids.factorize(
            list(chain(declared, chain.from_iterable(member_lists))),
            lambda incidence: f"Edge {np.searchsorted(indptr, incidence - len(declared), side='right') - 1}",
        )
        if "edge_ids" in fields:
            fields["edge_ids"] = _ids.validate_unique_ids(fields["edge_ids"], "edge")
        return cls.from_positions(indptr, codes[len(declared) :], node_ids, **fields)

    @classmethod
    def from_incidence(
        cls,
        incidence: SparseArray | ArrayLike,
        *,
        node_ids: Iterable[Hashable] | None = None,
        edge_ids: Iterable[Hashable] | None = None,
        **fields: Any,
    ) -> Hypergraph:
        """Build a hypergraph from an incidence matrix.

        Parameters
        ----------
        incidence : sparse matrix or array-like of shape (n_nodes, n_edges)
            Entries other than 0 and 1 become incidence weights.
        node_ids, edge_ids : iterable, optional
            The ids of the rows and of the columns. Default: ``0..n-1``.
        **fields
            Other parameters of `Hypergraph`.

        Returns
        -------
        Hypergraph

        Raises
        ------
        InputError
            If an entry is not finite, or the ids do not match the shape.
        """

        matrix = sparse.csc_array(incidence, copy=True)
        matrix.sum_duplicates()
        matrix.eliminate_zeros()
        if not np.isfinite(matrix.data).all():
            raise InputError("The incidence matrix holds NaN or infinity. Use 0 where a node is no member.")
        if (matrix.data != 1).any():
            fields.setdefault("incidence_weights", matrix.data)
        n_nodes, n_edges = matrix.shape
        nodes = np.arange(n_nodes) if node_ids is None else _ids.validate_unique_ids(node_ids, "node")
        if len(nodes) != n_nodes:
            raise InputError(
                f"The matrix has {n_nodes} rows, one a node, but there are {len(nodes)} node ids."
            )
        edges = np.arange(n_edges) if edge_ids is None else _ids.validate_unique_ids(edge_ids, "edge")
        return cls(matrix.indptr, matrix.indices, nodes, edges, **fields)

    @classmethod
    def from_frame(
        cls,
        frame: Any,
        *,
        group: str | None = None,
        member: str | None = None,
        members: str | None = None,
        time: str | None = None,
        weight: str | None = None,
        **parsing_options: Any,
    ) -> Hypergraph:
        """Build a hypergraph from a data frame. Columns that are not named are inferred, as by `hedgerow.read`.

        Parameters
        ----------
        frame : pandas, Polars or Arrow frame
            The table.
        group, member : str, optional
            The columns of a table with one row per incidence.
        members : str, optional
            The column of member lists of a table with one row per edge.
        time, weight : str, optional
            The columns of the times and of the weights.
        **parsing_options
            The other table options of `hedgerow.read`, such as ``member_sep``.

        Returns
        -------
        Hypergraph

        Raises
        ------
        InputError
            If a column is unknown or invalid, or the columns cannot be inferred.
        """
        return from_frame(
            frame, group=group, member=member, members=members, time=time, weight=weight, **parsing_options
        )

    @classmethod
    def from_positions(
        cls, indptr: IntArray, members: IntArray, node_ids: Array, **fields: Any
    ) -> Hypergraph:
        """Build a hypergraph from CSR arrays of node indices, in any order within an edge.

        A node that an edge lists twice is kept once, with its first values and both directions, and a note is added.

        Parameters
        ----------
        indptr, members : ndarray of int
            Edge ``e`` contains the nodes at indices ``members[indptr[e]:indptr[e + 1]]``.
        node_ids : ndarray
            The id of each node.
        **fields
            Other parameters of `Hypergraph`. ``edge_ids`` defaults to ``0..m-1``.

        Returns
        -------
        Hypergraph

        Raises
        ------
        InputError
            If the arrays are inconsistent.
        """
        fields.setdefault("edge_ids", np.arange(len(indptr) - 1))
        raw = _UnsortedHypergraph(indptr, members, node_ids, **fields)
        keys = raw.owners * np.int64(raw.n_nodes) + raw.members
        if (keys[1:] > keys[:-1]).all():
            return cls(**raw.__getstate__())
        if raw.incidence_weights is None and raw.directions is None and not raw.incidence_attrs:
            order = None
            keys.sort()
        else:
            order = np.argsort(keys, kind="stable")
            keys = keys[order]
        is_first = np.concatenate([[True], keys[1:] != keys[:-1]])
        duplicate_owners = keys[~is_first] // raw.n_nodes
        changes = {} if order is None else raw.columns_at("incidence", order[is_first])
        duplicate_count = len(duplicate_owners)
        if raw.directions is not None:
            directions = raw.directions[order]
            changes["directions"] = np.bitwise_or.reduceat(directions, np.flatnonzero(is_first))
            duplicate_count = len(keys) - len(np.unique(keys * 4 + directions))
        if duplicate_count:
            changes["notes"] = (
                *raw.notes,
                f"{counted(duplicate_count, 'repeated member')} of a group counted once.",
            )
        keys -= raw.owners * np.int64(raw.n_nodes)
        sizes = raw.sizes - np.bincount(duplicate_owners, minlength=raw.n_edges)
        changes |= {"indptr": build_indptr(sizes), "members": keys.astype(np.int32)[is_first]}
        return cls(**raw.__getstate__() | changes)

    def replace(self, **fields: Any) -> Hypergraph:
        """Return a copy with some fields changed, as in ``H.replace(edge_weights=weights)``.

        Parameters
        ----------
        **fields
            Parameters of `Hypergraph`.

        Returns
        -------
        Hypergraph

        Raises
        ------
        InputError
            If a new value is invalid.
        """
        return dataclasses.replace(self, **fields)

    def columns_at(self, level: Level, positions: IntArray) -> dict[str, Any]:
        """Select the fields of some nodes, edges or incidences.

        Parameters
        ----------
        level : {"node", "edge", "incidence"}
            Whose fields to select.
        positions : ndarray of int
            Their indices.

        Returns
        -------
        dict
            Keyword arguments for `replace`.
        """
        columns = {name: getattr(self, name) for name in COLUMNS[level]}
        selected: dict[str, Any] = {
            name: None if column is None else column[positions] for name, column in columns.items()
        }
        selected[f"{level}_attrs"] = {
            name: column[positions] for name, column in getattr(self, f"{level}_attrs").items()
        }
        return selected

    # ---- Counts and structure

    @property
    def n_nodes(self) -> int:
        """The number of nodes, isolated ones included."""
        return len(self.node_ids)

    @property
    def n_edges(self) -> int:
        """The number of edges, duplicates included."""
        return len(self.indptr) - 1

    @property
    def n_incidences(self) -> int:
        """The number of incidences: the sum of the sizes, and of the degrees."""
        return len(self.members)

    @cached_property
    def degrees(self) -> IntArray:
        """For each node, the number of edges that hold it. Weights do not count."""
        return freeze_array(np.bincount(self.members, minlength=self.n_nodes))

    @cached_property
    def sizes(self) -> IntArray:
        """For each edge, the number of its members."""
        return freeze_array(np.diff(self.indptr))

    @cached_property
    def owners(self) -> IntArray:
        """For each incidence, the index of its edge: the counterpart of ``members``."""
        return freeze_array(np.repeat(np.arange(self.n_edges, dtype=np.int32), self.sizes))

    @cached_property
    def by_node(self) -> tuple[IntArray, IntArray]:
        """``(indptr, edges)``: node ``v`` lies in ``edges[indptr[v]:indptr[v + 1]]``, ascending."""
        return freeze_array(self.incidence.indptr, np.int64), freeze_array(self.incidence.indices, np.int32)

    @cached_property
    def incidence(self) -> SparseArray:
        """The nodes-by-edges matrix of zeros and ones, as a SciPy CSR array. Its arrays are read-only."""
        matrix = self.matrix(np.ones(self.n_incidences))
        matrix.sum_duplicates()  # Marks it as canonical, so that SciPy never tries to sort it in place.
        for array in (matrix.data, matrix.indices, matrix.indptr):
            array.flags.writeable = False
        return matrix

    def matrix(self, values: Array) -> SparseArray:
        """Build a matrix with the sparsity pattern of `incidence`.

        Parameters
        ----------
        values : ndarray of shape (n_incidences,)
            The entries, in the order of ``members``.

        Returns
        -------
        scipy.sparse.csr_array of shape (n_nodes, n_edges)
        """

        indptr = self.indptr.astype(np.int32 if self.n_incidences < 2**31 else np.int64)
        return sparse.csc_array((values, self.members, indptr), shape=(self.n_nodes, self.n_edges)).tocsr()

    # ---- Back to the user's ids

    @cached_property
    def nodes(self) -> NodeView:
        """The nodes by id, as in ``H.nodes["a"].degree``. Iterating gives the ids."""
        return NodeView(self, np.arange(self.n_nodes))

    @cached_property
    def edges(self) -> EdgeView:
        """The edges by id, as in ``H.edges[0].members``. Iterating gives the ids."""
        return EdgeView(self, np.arange(self.n_edges))

    def node_positions(self, ids: Iterable[Hashable]) -> IntArray:
        """Look up nodes by id.

        Parameters
        ----------
        ids : iterable
            Node ids.

        Returns
        -------
        ndarray of int
            The index of each.

        Raises
        ------
        InputError
            If an id is unknown.
        """
        return _ids.require_indices(self.node_ids, ids, "node")

    def edge_positions(self, ids: Iterable[Hashable]) -> IntArray:
        """Look up edges by id.

        Parameters
        ----------
        ids : iterable
            Edge ids.

        Returns
        -------
        ndarray of int
            The index of each.

        Raises
        ------
        InputError
            If an id is unknown.
        """
        return _ids.require_indices(self.edge_ids, ids, "edge")

    def to_edges(self) -> list[list[Any]]:
        """Convert the edges to lists.

        Returns
        -------
        list of list
            The ids of each edge's members, in node order.
        """
        flat = self.node_ids[self.members].tolist()
        return [flat[start:stop] for start, stop in pairwise(self.indptr.tolist())]

    def members_of(self, edge: int) -> IntArray:
        """Return the members of one edge.

        Parameters
        ----------
        edge : int
            The edge's index.

        Returns
        -------
        ndarray of int
            Node indices, ascending.
        """
        return self.members[self.indptr[edge] : self.indptr[edge + 1]]

    def member_lists(self) -> Array:
        """Format each edge as one cell of a table, in a form that `hedgerow.read` accepts.

        Returns
        -------
        ndarray of str
            The members' ids joined by ``;`` or, if any id contains a ``;``, as a JSON list.
        """
        used = self.degrees > 0
        names = np.empty(self.n_nodes, dtype=object)
        names[used] = _ids.format_ids(self.node_ids[used], "node")
        is_plain = not any(";" in name for name in names[used].tolist())
        join = ";".join if is_plain else partial(json.dumps, ensure_ascii=False)
        flat = names[self.members].tolist()
        return _ids.to_object_array(
            [join(flat[start:stop]) for start, stop in pairwise(self.indptr.tolist())]
        )

    def node_frame(self, **columns: ArrayLike | Mapping[Any, Any]) -> pl.DataFrame:
        """Build a frame with a row for each node.

        Parameters
        ----------
        **columns : array-like or mapping
            Values in node order, or keyed by node id. A matrix becomes numbered columns.

        Returns
        -------
        polars.DataFrame
            The column ``node`` with the ids, then `columns`.

        Raises
        ------
        InputError
            If a column has the wrong length or an unknown id.

        Examples
        --------
        >>> H = Hypergraph.from_edges([["a", "b"], ["b"]])
        >>> H.node_frame(degree=H.degrees).rows()
        [('a', 1), ('b', 2)]
        """
        return build_frame("node", self.node_ids, columns)

    def edge_frame(self, **columns: ArrayLike | Mapping[Any, Any]) -> pl.DataFrame:
        """Build a frame with a row for each edge.

        Parameters
        ----------
        **columns : array-like or mapping
            Values in edge order, or keyed by edge id. A matrix becomes numbered columns.

        Returns
        -------
        polars.DataFrame
            The column ``edge`` with the ids, then `columns`.

        Raises
        ------
        InputError
            If a column has the wrong length or an unknown id.
        """
        return build_frame("edge", self.edge_ids, columns)

    def require_edges(self, task: str, min_size: int = 1) -> None:
        """Check that a method has edges to work on.

        Parameters
        ----------
        task : str
            The method's name, for the message.
        min_size : int, default=1
            The required size.

        Raises
        ------
        InputError
            If no edge has at least `min_size` members.
        """
        if self.sizes.max(initial=0) < min_size:
            raise InputError(
                f"{task} needs a group of at least {counted(min_size, 'member')}, and the data has none. "
                "Check that it was read as you meant, with 'hedgerow describe'."
            )

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Hypergraph):
            return NotImplemented
        names = [field.name for field in dataclasses.fields(self) if field.name not in ("metadata", "notes")]
        return self is other or all(
            are_fields_equal(getattr(self, name), getattr(other, name)) for name in names
        )

    def __hash__(self) -> int:
        return hash((self.n_nodes, self.n_edges, self.n_incidences))

    def __repr__(self) -> str:
        counts = counted(self.n_nodes, "node"), counted(self.n_edges, "edge")
        return f"Hypergraph({', '.join(counts)}, {counted(self.n_incidences, 'incidence')})"

    def _repr_html_(self) -> str:
        optional_fields = ("node_weights", "edge_weights", "incidence_weights", "times", "directions")
        summary = {
            "sizes": self.n_edges
            and f"{self.sizes.min():,} to {self.sizes.max():,}, mean {self.sizes.mean():.2f}",
            "degrees": self.n_nodes and f"{self.degrees.min():,} to {self.degrees.max():,}",
            "also holds": ", ".join(name for name in optional_fields if getattr(self, name) is not None),
            **{f"{level}_attrs": ", ".join(getattr(self, f"{level}_attrs")) for level in COLUMNS},
        }
        first_edges = [
            (edge_id, format_value(self.node_ids[self.members_of(edge)]))
            for edge, edge_id in enumerate(self.edge_ids[:MAX_ROWS])
        ]
        tables = [
            render_table((), [(name, text) for name, text in summary.items() if text]),
            render_table(("edge", "members"), first_edges, self.n_edges),
        ]
        return render_summary(repr(self), tables, self.notes)

    def __getstate__(self) -> dict[str, Any]:
        return {f.name: getattr(self, f.name) for f in dataclasses.fields(self)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        self.__post_init__()


class _UnsortedHypergraph(Hypergraph):
    """The validated input of `Hypergraph.from_positions`, before its members are sorted."""

    def _check_member_order(self) -> None:
        """Accept members in any order."""
