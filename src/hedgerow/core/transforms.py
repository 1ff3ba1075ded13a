"""Transforms: each takes a hypergraph and returns a new one, or one of its graphs.

Weights, times and attributes follow their nodes and edges.
"""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from hedgerow.core.algorithms.components import components
from hedgerow.core.algorithms.edge_hashing import find_duplicate_edges, find_first_occurrences
from hedgerow.core.array_types import Array, BoolArray, IntArray, SparseArray
from hedgerow.core.errors import InputError, check_choice, check_range, listing
from hedgerow.core.fields import COLUMNS, Level
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.ids import find_indices, to_id_array, validate_unique_ids
from hedgerow.core.limits import MAX_PAIRS, check_limit, estimate_pair_count
from hedgerow.core.numerics.arrays import build_indptr, safe_divide
from hedgerow.core.selection import take_edges, take_nodes
from hedgerow.core.suggestions import suggest_names
from hedgerow.core.terms import Terms, get_terms
lazy from hedgerow.core.algorithms.core_decomposition import core_numbers, hypercore_numbers
lazy from hedgerow.core.cleaning import (
    exclude_nodes,
    filter_period,
    filter_values,
    merge_case_variants,
    merge_nodes,
    prune,
)
lazy from hedgerow.core.operators import weights

__all__ = [
    "add_edges",
    "add_nodes",
    "bare",
    "clean",
    "clique_projection",
    "drop_repeats",
    "dual",
    "exclude_nodes",
    "filter_edges",
    "filter_nodes",
    "filter_period",
    "filter_values",
    "hyper_core",
    "induce_subhypergraph",
    "joined",
    "k_core",
    "largest_component",
    "line_graph",
    "merge_case_variants",
    "merge_nodes",
    "merge_repeats",
    "prune",
    "remove_edges",
    "remove_nodes",
    "take_edges",
    "take_nodes",
]
lazy from hedgerow.core.views import match_condition


def induce_subhypergraph(
    H: Hypergraph, nodes: Iterable[Hashable] | None = None, *, edges: Iterable[Hashable] | None = None
) -> Hypergraph:
    """Keep some nodes, and the edges that lie wholly among them. To restrict the other edges, use `take_nodes`.

    Parameters
    ----------
    H : Hypergraph
        The hypergraph.
    nodes : iterable, optional
        Node ids, such as a filtered ``H.nodes``. Default: all.
    edges : iterable, optional
        The ids of the edges to consider. Default: all.

    Returns
    -------
    Hypergraph
        Nodes and edges keep their order.

    Raises
    ------
    InputError
        If an id is unknown.

    Examples
    --------
    >>> induce_subhypergraph(Hypergraph.from_edges([[1, 2], [1, 2, 3]]), [1, 2]).to_edges()
    [[1, 2]]
    """
    if edges is not None:
        H = take_edges(H, np.unique(H.edge_positions(edges)))
    if nodes is None:
        return H
    is_kept = np.zeros(H.n_nodes, dtype=bool)
    is_kept[H.node_positions(nodes)] = True
    return take_nodes(take_edges(H, np.bincount(H.owners, is_kept[H.members], H.n_edges) == H.sizes), is_kept)


def remove_nodes(H: Hypergraph, nodes: Iterable[Hashable]) -> Hypergraph:
    """Remove nodes by id. An edge that becomes empty is removed.

    Parameters
    ----------
    H : Hypergraph
        The hypergraph.
    nodes : iterable
        Node ids.

    Returns
    -------
    Hypergraph

    Raises
    ------
    InputError
        If an id is unknown.
    """
    return take_nodes(H, np.delete(np.arange(H.n_nodes), H.node_positions(nodes)))


def remove_edges(H: Hypergraph, edges: Iterable[Hashable]) -> Hypergraph:
    """Remove edges by id. All nodes are kept.

    Parameters
    ----------
    H : Hypergraph
        The hypergraph.
    edges : iterable
        Edge ids.

    Returns
    -------
    Hypergraph

    Raises
    ------
    InputError
        If an id is unknown.
    """
    return take_edges(H, np.delete(np.arange(H.n_edges), H.edge_positions(edges)))


def add_nodes(H: Hypergraph, nodes: Iterable[Hashable]) -> Hypergraph:
    """Add isolated nodes.

    Parameters
    ----------
    H : Hypergraph
        The hypergraph.
    nodes : iterable
        Node ids. Those that exist already are ignored.

    Returns
    -------
    Hypergraph
    """
    return add_edges(H, [], nodes=nodes)


def add_edges(
    H: Hypergraph, edges: Iterable[Iterable[Hashable]] | Mapping[Any, Iterable[Hashable]], **fields: Any
) -> Hypergraph:
    """Append edges. Unknown members become new nodes.

    Parameters
    ----------
    H : Hypergraph
        The hypergraph.
    edges : iterable of iterables, or mapping
        As for `Hypergraph.from_edges`. Edges without ids are numbered after the largest integer id.
    **fields
        Other parameters of `Hypergraph.from_edges`. Values that are not given are missing.

    Returns
    -------
    Hypergraph

    Raises
    ------
    InputError
        If an edge id exists already, or only one of the two sets of edges has times.

    Examples
    --------
    >>> add_edges(Hypergraph.from_edges([["a", "b"]]), [["c", "a"]]).to_edges()
    [['a', 'b'], ['a', 'c']]
    """
    new = Hypergraph.from_edges(edges, **{"kind": H.kind, **fields})
    if new.n_edges and (H.times is None) != (new.times is None) and H.n_edges:
        raise InputError("Either all edges have a time or none has. Give times for both, or for neither.")
    if not isinstance(edges, Mapping) and "edge_ids" not in fields:
        last = max((i for i in H.edge_ids.tolist() if isinstance(i, int)), default=-1)
        new = new.replace(edge_ids=last + 1 + new.edge_ids)
    indices = find_indices(H.node_ids, new.node_ids)
    new_nodes = np.flatnonzero(indices < 0)
    indices[new_nodes] = H.n_nodes + np.arange(len(new_nodes))
    columns = _concatenate_columns(H, new, "node", new_nodes) | _concatenate_columns(
        H, new, "edge", np.arange(new.n_edges)
    )
    columns |= _concatenate_columns(H, new, "incidence", np.arange(new.n_incidences))
    columns["edge_ids"] = validate_unique_ids(columns["edge_ids"], "edge")
    return Hypergraph.from_positions(
        build_indptr(np.concatenate([H.sizes, new.sizes])),
        np.concatenate([H.members, indices[new.members]]),
        **columns,
        kind=H.kind,
        metadata=H.metadata,
        notes=H.notes + new.notes,
    )


def _concatenate_columns(H: Hypergraph, new: Hypergraph, level: Level, indices: IntArray) -> dict[str, Any]:
    """Return H's columns at one level followed by those of ``new``, with missing values where only one has a column."""
    added = new.columns_at(level, indices)
    counts = (getattr(H, f"n_{level}s"), len(indices))

    def concatenate_pair(old: Array | None, extra: Array | None, missing_value: Any) -> Array | None:
        if old is None and extra is None:
            return None
        columns = [
            np.full(n, missing_value) if c is None else c for c, n in zip((old, extra), counts, strict=True)
        ]
        return np.concatenate([column for column in columns if len(column)] or columns[:1])

    fields: dict[str, Any] = {
        name: concatenate_pair(getattr(H, name), added[name], 0 if name == "directions" else np.nan)
        for name in COLUMNS[level]
    }
    old = getattr(H, f"{level}_attrs")
    extra = added[f"{level}_attrs"]
    fields[f"{level}_attrs"] = {
        name: concatenate_pair(old.get(name), extra.get(name), None) for name in {**old, **extra}
    }
    return fields


def filter_edges(
    H: Hypergraph,
    *,
    min_size: int = 0,
    max_size: int | None = None,
    start: Any = None,
    end: Any = None,
    where: Mapping[str, Any] | None = None,
) -> Hypergraph:
    """Select edges by size, time and attributes. All nodes are kept.

    Parameters
    ----------
    H : Hypergraph
        The hypergraph.
    min_size, max_size : int, optional
        Inclusive bounds on the size.
    start, end : number, str or datetime, optional
        Keep the edges with ``start <= time < end``.
    where : mapping, optional
        For each attribute the value that it must have, a list of such values, or a predicate.

    Returns
    -------
    Hypergraph

    Raises
    ------
    InputError
        If the edges have no times to filter by, or an attribute is unknown.

    Examples
    --------
    >>> H = Hypergraph.from_edges([[1, 2], [1, 2, 3], [4]], edge_attrs={"shop": ["x", "y", "x"]})
    >>> filter_edges(H, min_size=2, where={"shop": "x"}).to_edges()
    [[1, 2]]
    """
    is_selected = _is_within_range(H.sizes, min_size, max_size) & _match_attributes(
        H.edge_attrs, where, H.n_edges
    )
    if start is not None or end is not None:
        if H.times is None:
            raise InputError("The edges have no times to filter by. Read the data with its time column.")
        as_time: Callable[[Any], Any] = np.datetime64 if H.times.dtype.kind == "M" else np.asarray
        if start is not None:
            is_selected &= H.times >= as_time(start)
        if end is not None:
            is_selected &= H.times < as_time(end)
    return take_edges(H, is_selected)


def filter_nodes(
    H: Hypergraph,
    *,
    min_degree: int = 0,
    max_degree: int | None = None,
    where: Mapping[str, Any] | None = None,
) -> Hypergraph:
    """Select nodes by degree and attributes, as `take_nodes` does by index.

    Parameters
    ----------
    H : Hypergraph
        The hypergraph.
    min_degree, max_degree : int, optional
        Inclusive bounds on the degree.
    where : mapping, optional
        For each attribute the value that it must have, a list of such values, or a predicate.

    Returns
    -------
    Hypergraph

    Raises
    ------
    InputError
        If an attribute is unknown.
    """
    return take_nodes(
        H,
        _is_within_range(H.degrees, min_degree, max_degree)
        & _match_attributes(H.node_attrs, where, H.n_nodes),
    )


def _is_within_range(values: IntArray, low: int, high: int | None) -> BoolArray:
    return (values >= low) & (values <= (np.inf if high is None else high))


def _match_attributes(
    attrs: Mapping[str, Array], where: Mapping[str, Any] | None, row_count: int
) -> BoolArray:
    is_selected = np.ones(row_count, dtype=bool)
    for name, condition in (where or {}).items():
        if name not in attrs:
            raise InputError(
                f"There is no attribute {name!r}.{suggest_names(name, attrs)} The data has: {listing(attrs) or 'none'}."
            )
        is_selected &= match_condition(attrs[name], condition)
    return is_selected


def merge_repeats(H: Hypergraph) -> Hypergraph:
    """Merge each set of duplicate edges into its first.

    Parameters
    ----------
    H : Hypergraph
        The hypergraph.

    Returns
    -------
    Hypergraph
        Each edge has the total weight of its duplicates; a missing weight counts as 1.

    Examples
    --------
    >>> merge_repeats(Hypergraph.from_edges([[1, 2], [3], [2, 1]])).edge_weights.tolist()
    [2.0, 1.0]
    """
    first = find_first_occurrences(H, directed=True)
    weights_or_none = (
        None if H.edge_weights is None else np.where(np.isnan(H.edge_weights), 1.0, H.edge_weights)
    )
    totals = np.bincount(first, weights_or_none, H.n_edges)
    return take_edges(H.replace(edge_weights=totals), first == np.arange(H.n_edges))


def drop_repeats(H: Hypergraph) -> Hypergraph:
    """Keep only the first of each set of duplicate edges, unchanged.

    Parameters
    ----------
    H : Hypergraph
        The hypergraph.

    Returns
    -------
    Hypergraph
    """
    return take_edges(H, ~find_duplicate_edges(H))


def largest_component(H: Hypergraph) -> Hypergraph:
    """Keep the connected component with the most nodes, and its edges.

    Parameters
    ----------
    H : Hypergraph
        The hypergraph.

    Returns
    -------
    Hypergraph
    """
    return filter_edges(take_nodes(H, components(H) == 0), min_size=1)


def k_core(H: Hypergraph, k: int) -> Hypergraph:
    """Keep the largest set of nodes that each lie in ``k`` edges wholly inside it, and those edges.

    Parameters
    ----------
    H : Hypergraph
        The hypergraph.
    k : int
        Minimum degree within the core.

    Returns
    -------
    Hypergraph

    Examples
    --------
    >>> k_core(Hypergraph.from_edges([[1, 2], [2, 3], [1, 3], [2, 3, 4]]), 2).to_edges()
    [[1, 2], [2, 3], [1, 3]]
    """

    is_kept = core_numbers(H) >= k
    is_whole = np.bincount(H.owners, is_kept[H.members], H.n_edges) == np.maximum(H.sizes, 1)
    return take_nodes(take_edges(H, is_whole), is_kept)


def hyper_core(H: Hypergraph, k: int, *, s: int = 2) -> Hypergraph:
    """Keep the largest set of nodes that each lie in ``k`` distinct edges with ``s`` or more members inside it.

    Edges shrink to those members, and of equal ones the first stays.

    Parameters
    ----------
    H : Hypergraph
        The hypergraph.
    k : int
        Minimum degree within the core.
    s : int, default=2
        Minimum size of a restricted edge.

    Returns
    -------
    Hypergraph

    Raises
    ------
    InputError
        If `s` is less than 1.

    Examples
    --------
    >>> hyper_core(Hypergraph.from_edges([[1, 2], [2, 3], [1, 3, 4], [2, 3, 5]]), 2).to_edges()
    [[1, 2], [2, 3], [1, 3]]
    """

    inside = filter_edges(take_nodes(H, hypercore_numbers(H, s=s) >= k), min_size=s)
    return take_edges(inside, find_first_occurrences(inside) == np.arange(inside.n_edges))


def clean(
    H: Hypergraph,
    *,
    min_size: int = 2,
    max_size: int | None = None,
    repeats: str = "merge",
    isolated: bool = False,
    connected: bool = False,
) -> Hypergraph:
    """Apply the usual filters, in the order of the parameters.

    Parameters
    ----------
    H : Hypergraph
        The hypergraph.
    min_size, max_size : int, optional
        Inclusive bounds on the size. By default edges of size 0 and 1 are removed.
    repeats : {"merge", "drop", "keep"}, default="merge"
        Whether duplicate edges are merged into weights, dropped or kept.
    isolated : bool, default=False
        Keep the nodes that are in no edge.
    connected : bool, default=False
        Keep only the largest component.

    Returns
    -------
    Hypergraph

    Raises
    ------
    InputError
        If `repeats` is unknown.

    Examples
    --------
    >>> clean(Hypergraph.from_edges([[1, 2], [3], [2, 1]]))
    Hypergraph(2 nodes, 1 edge, 2 incidences)
    """
    check_choice("repeats", repeats, ("merge", "drop", "keep"))
    H = filter_edges(H, min_size=min_size, max_size=max_size)
    if repeats != "keep":
        H = merge_repeats(H) if repeats == "merge" else drop_repeats(H)
    if not isolated:
        H = filter_nodes(H, min_degree=1)
    return largest_component(H) if connected else H


def dual(H: Hypergraph) -> Hypergraph:
    """Exchange nodes and edges, with their ids, weights and attributes. Times become the attribute ``time``.

    Parameters
    ----------
    H : Hypergraph
        The hypergraph.

    Returns
    -------
    Hypergraph
    """
    incidences = np.argsort(H.members, kind="stable")
    terms = get_terms(H)
    return Hypergraph(
        build_indptr(H.degrees),
        H.owners[incidences],
        node_ids=H.edge_ids,
        edge_ids=to_id_array(H.node_ids),
        node_weights=H.edge_weights,
        edge_weights=H.node_weights,
        node_attrs={**({} if H.times is None else {"time": H.times}), **H.edge_attrs},
        edge_attrs=H.node_attrs,
        kind="directed" if H.kind == "directed" else "undirected",
        metadata={**H.metadata, **Terms(node=terms.edge, edge=terms.node).to_metadata()},
        **H.columns_at("incidence", incidences),
    )


def clique_projection(H: Hypergraph, *, weighting: str = "count") -> SparseArray:
    """Build the adjacency matrix that joins every two members of an edge. Costs O(Σ size²).

    Parameters
    ----------
    H : Hypergraph
        The hypergraph.
    weighting : {"count", "degree", "binary"}, default="count"
        An edge adds to each of its pairs its weight, or its weight over its size minus 1, which preserves
        degrees. With ``"binary"`` every adjacent pair has 1.

    Returns
    -------
    scipy.sparse.csr_array of shape (n_nodes, n_nodes)

    Raises
    ------
    LimitError
        If the result could have more than 400 million entries.

    Examples
    --------
    >>> clique_projection(Hypergraph.from_edges([[0, 1, 2], [0, 1]])).toarray()[0].tolist()
    [0.0, 2.0, 1.0]
    """

    check_choice("weighting", weighting, ("count", "degree", "binary"))
    hint = "Leave out the largest groups first, with filter_edges(H, max_size=...)."
    check_limit("pairs in the clique projection", estimate_pair_count(H.sizes, H.n_nodes), MAX_PAIRS, hint)
    per_pair = np.ones(H.n_edges) if weighting == "binary" else weights(H)
    if weighting == "degree":
        per_pair = safe_divide(per_pair, H.sizes - 1)
    graph = _drop_diagonal(H.matrix(per_pair[H.owners]) @ H.incidence.T)
    if weighting == "binary":
        graph.data[:] = 1
    return graph


def line_graph(H: Hypergraph, *, s: int = 1) -> SparseArray:
    """Build the matrix of the overlaps between edges. Weights are ignored. Costs O(Σ degree²).

    Parameters
    ----------
    H : Hypergraph
        The hypergraph.
    s : int, default=1
        Minimum overlap.

    Returns
    -------
    scipy.sparse.csr_array of shape (n_edges, n_edges)

    Raises
    ------
    LimitError
        If the result could have more than 400 million entries.

    Examples
    --------
    >>> line_graph(Hypergraph.from_edges([[0, 1, 2], [0, 1], [2]]), s=2).toarray()[0].tolist()
    [0, 2, 0]
    """
    check_range("s", s, 1)
    B = H.matrix((H.sizes >= s).astype(np.int32)[H.owners])
    B.eliminate_zeros()
    hint = "Raise s, or leave out the nodes of highest degree first, with filter_nodes(H, max_degree=...)."
    check_limit("pairs in the line graph", estimate_pair_count(np.diff(B.indptr), H.n_edges), MAX_PAIRS, hint)
    graph = B.T.tocsr() @ B
    graph.data[graph.data < s] = 0
    return _drop_diagonal(graph)


def _drop_diagonal(graph: SparseArray) -> SparseArray:
    rows = np.repeat(np.arange(graph.shape[0], dtype=graph.indices.dtype), np.diff(graph.indptr))
    graph.data[graph.indices == rows] = 0
    graph.eliminate_zeros()
    return graph


def bare(H: Hypergraph) -> Hypergraph:
    """Strip edge ids, weights, times, directions, attributes and notes.

    Parameters
    ----------
    H : Hypergraph
        The hypergraph.

    Returns
    -------
    Hypergraph
    """
    return Hypergraph(H.indptr, H.members, H.node_ids, np.arange(H.n_edges))


def joined(parts: Sequence[Hypergraph]) -> Hypergraph:
    """Concatenate the edges of several hypergraphs.

    Parameters
    ----------
    parts : sequence of Hypergraph
        Their nodes are matched by index. To match them by id, use `add_edges`.

    Returns
    -------
    Hypergraph
        It is `bare`, with the node ids of the part that has most nodes.

    Examples
    --------
    >>> joined([Hypergraph.from_edges([["a", "b"]])] * 2).to_edges()
    [['a', 'b'], ['a', 'b']]
    """
    sizes, members = (
        np.concatenate([getattr(part, name) for part in parts]) for name in ("sizes", "members")
    )
    return Hypergraph(
        build_indptr(sizes), members, max((part.node_ids for part in parts), key=len), np.arange(len(sizes))
    )
