"""The transforms that clean a user's data. They are public as `hedgerow.transforms`."""

import fnmatch
import re
from collections.abc import Hashable, Iterable, Mapping
from typing import Any

import numpy as np

from hedgerow.core.array_types import Array, BoolArray, IntArray
from hedgerow.core.errors import InputError, counted, listing
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.ids import factorize, find_indices_by_text
from hedgerow.core.messages import Argument, Message
from hedgerow.core.selection import take_edges, take_incidences, take_nodes
from hedgerow.core.suggestions import suggest_names
from hedgerow.core.terms import get_terms

_MAX_LISTED_NAMES = 30


def filter_period(H: Hypergraph, *, since: Any = None, until: Any = None) -> Hypergraph:
    """Keep the edges of a period, both ends included. Nodes that lose all their edges are removed.

    Parameters
    ----------
    H : Hypergraph
        The hypergraph. An edge whose time is missing is in no period.
    since, until : number, str or datetime, optional
        For dates, an ISO year, month, day or time. ``until="2020"`` includes all of 2020.

    Returns
    -------
    Hypergraph

    Raises
    ------
    InputError
        If the edges have no times, or a bound is not of their type.

    Examples
    --------
    >>> H = Hypergraph.from_edges([["a", "b"], ["b", "c"]], times=["2020-12-31", "2021-01-01"])
    >>> filter_period(H, until=2020).to_edges()
    [['a', 'b']]
    """
    if H.times is None:
        raise InputError(t"The groups have no times to filter by. Name their column with {Argument('time')}.")
    is_selected = np.ones(H.n_edges, dtype=bool)
    if since is not None:
        is_selected &= H.times >= _parse_bound("since", since, H.times)
    if until is not None:
        bound = _parse_bound("until", until, H.times)
        is_selected &= (H.times.astype(bound.dtype) if H.times.dtype.kind == "M" else H.times) <= bound
    return _drop_newly_isolated(take_edges(H, is_selected), H)


def _parse_bound(name: str, value: Any, times: Array) -> Any:
    has_dates = times.dtype.kind == "M"
    try:
        return np.datetime64(str(value)) if has_dates else np.float64(value)
    except TypeError, ValueError:
        expected = "a date such as 2020, 2020-03 or 2020-03-31" if has_dates else "a number, as the times are"
        raise InputError(t"{Argument(name)} must be {expected}, not {value!r}.") from None


def _drop_newly_isolated(filtered: Hypergraph, original: Hypergraph) -> Hypergraph:
    return take_nodes(filtered, (filtered.degrees > 0) | (original.degrees == 0))


def filter_values(H: Hypergraph, where: Mapping[str, Any]) -> Hypergraph:
    """Keep the edges, nodes or incidences that have given values. Nodes that lose all their edges are removed.

    Parameters
    ----------
    H : Hypergraph
        The hypergraph.
    where : mapping
        For each attribute of any level, or column of ids or times, the value that it must have, or a list of such
        values. Values are compared as text, and a list in an attribute matches by any item.

    Returns
    -------
    Hypergraph

    Raises
    ------
    InputError
        If a column or a value occurs nowhere. The message has the nearest matches.

    Examples
    --------
    >>> H = Hypergraph.from_edges([["a", "b"], ["b", "c"]], edge_attrs={"shop": [1, 2]})
    >>> filter_values(H, {"shop": "2"}).to_edges()
    [['b', 'c']]
    """
    columns = _collect_columns(H)
    names_by_key = {name.casefold(): name for name in columns}
    masks = {level: np.ones(getattr(H, f"n_{level}s"), dtype=bool) for level in ("edge", "node", "incidence")}
    for name, condition in where.items():
        column_name = name if name in columns else names_by_key.get(name.casefold())
        if column_name is None:
            choices = listing(columns, _MAX_LISTED_NAMES) or "none"
            raise InputError(
                t"{Argument('where')} names no column {name!r}.{suggest_names(name, columns)} "
                t"The data has: {choices}."
            )
        level, values = columns[column_name]
        accepted = condition if isinstance(condition, list | tuple | set) else [condition]
        masks[level] &= _match_values(column_name, values, accepted)
    is_kept = masks["incidence"] & masks["edge"][H.owners] & masks["node"][H.members]
    filtered = take_incidences(H, is_kept)
    filtered = take_edges(filtered, masks["edge"] & ((filtered.sizes > 0) | (H.sizes == 0)))
    return take_nodes(filtered, masks["node"] & ((filtered.degrees > 0) | (H.degrees == 0)))


def _collect_columns(H: Hypergraph) -> dict[str, tuple[str, Array]]:
    """Return the level and the values of each column, by the user's name for it."""
    terms = get_terms(H)
    roles = [
        (terms.edge, "edge", H.edge_ids),
        (terms.node, "node", H.node_ids),
        (terms.time, "edge", H.times),
    ]
    columns = {name: (level, values) for name, level, values in roles if name and values is not None}
    for level in ("incidence", "node", "edge"):
        columns |= {name: (level, values) for name, values in getattr(H, f"{level}_attrs").items()}
    return columns


def _match_values(name: str, values: Array, accepted: Iterable[Any]) -> BoolArray:
    cells = np.datetime_as_string(values, "auto").tolist() if values.dtype.kind == "M" else values.tolist()
    texts = [set(map(_format_value, cell if isinstance(cell, list) else [cell])) for cell in cells]
    present = set[str]().union(*texts)
    accepted_texts = set(map(_format_value, accepted))
    if absent := sorted(accepted_texts - present):
        hint = suggest_names(absent[0], sorted(present)) or f" Its values include {listing(sorted(present))}."
        raise InputError(f"Column {name!r} has no value {absent[0]!r}.{hint}", parameter="where")
    return np.array([not accepted_texts.isdisjoint(cell) for cell in texts], dtype=bool)


def _format_value(value: Any) -> str:
    if value is None or value != value:
        return ""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def prune(
    H: Hypergraph, *, min_size: int = 0, max_size: int | None = None, min_degree: int = 0
) -> Hypergraph:
    """Remove edges by size and nodes by degree, until all bounds hold. Nodes that lose all their edges are removed.

    Parameters
    ----------
    H : Hypergraph
        The hypergraph.
    min_size, max_size : int, optional
        Inclusive bounds on the size. `max_size` is applied first.
    min_degree : int, default=0
        The minimum degree. An edge shrinks when a member is removed.

    Returns
    -------
    Hypergraph

    Examples
    --------
    >>> prune(Hypergraph.from_edges([[1, 2, 3], [1, 2], [4, 5]]), min_size=2, min_degree=2).to_edges()
    [[1, 2], [1, 2]]
    """
    is_edge_kept = H.sizes <= (np.inf if max_size is None else max_size)
    incidences = np.flatnonzero(is_edge_kept[H.owners])
    while True:
        degrees = np.bincount(H.members[incidences], minlength=H.n_nodes)
        sizes = np.bincount(H.owners[incidences], minlength=H.n_edges)
        is_valid = (degrees[H.members[incidences]] >= min_degree) & (sizes[H.owners[incidences]] >= min_size)
        if is_valid.all():
            break
        incidences = incidences[is_valid]
    is_node_kept = (degrees >= min_degree) & ((degrees > 0) | (H.degrees == 0))
    return take_nodes(take_edges(H, is_edge_kept & (sizes >= min_size)), is_node_kept)


def exclude_nodes(H: Hypergraph, patterns: str | Iterable[str], *, ignore_case: bool = False) -> Hypergraph:
    """Remove the nodes whose ids match a pattern. An edge that becomes empty is removed.

    Parameters
    ----------
    H : Hypergraph
        The hypergraph.
    patterns : str or iterable of str
        Ids, or shell patterns such as ``"*.lock"``. One that matches nothing adds a note with the nearest ids.
    ignore_case : bool, default=False
        Whether matching is case-insensitive.

    Returns
    -------
    Hypergraph

    Raises
    ------
    InputError
        If an id without wildcards is unknown. The message has the nearest matches.

    Examples
    --------
    >>> exclude_nodes(Hypergraph.from_edges([["a.py", "uv.lock"]]), "*.lock").to_edges()
    [['a.py']]
    """
    names = list(map(str, H.node_ids.tolist()))
    is_excluded = np.zeros(H.n_nodes, dtype=bool)
    notes = list(H.notes)
    for pattern in [patterns] if isinstance(patterns, str) else patterns:
        regex = re.compile(f"{re.escape(pattern)}|{fnmatch.translate(pattern)}", re.I if ignore_case else 0)
        matches = [index for index, name in enumerate(names) if regex.fullmatch(name)]
        is_excluded[matches] = True
        if not matches:
            message = Message(
                t"{Argument('exclude', pattern)} matches no node.{suggest_names(pattern, names)}"
            )
            if not re.search(r"[*?\[]", pattern):
                raise InputError(message)
            notes.append(message)
    return take_nodes(H, ~is_excluded).replace(notes=tuple(notes))


def merge_nodes(H: Hypergraph, aliases: Mapping[Any, Hashable], *, ignore_case: bool = False) -> Hypergraph:
    """Rename nodes, and merge those that then have the same id.

    Parameters
    ----------
    H : Hypergraph
        The hypergraph. A merged node has the weight and attributes of its first occurrence.
    aliases : mapping
        The new id of each alias. Chains are followed. Aliases that `H` lacks add a note with the nearest ids.
    ignore_case : bool, default=False
        Whether an alias matches an id in any case.

    Returns
    -------
    Hypergraph

    Raises
    ------
    InputError
        If the aliases form a cycle.

    Examples
    --------
    >>> merge_nodes(Hypergraph.from_edges([["Bob", "Ann"], ["Robert"]]), {"Bob": "Robert"}).to_edges()
    [['Robert', 'Ann'], ['Robert']]
    """

    def make_key(name: Hashable) -> str:
        return str(name).casefold() if ignore_case else str(name)

    targets = {make_key(alias): target for alias, target in aliases.items()}

    def resolve_alias(name: Hashable) -> Hashable:
        for _ in range(len(targets) + 1):
            target = targets.get(make_key(name), name)
            if make_key(target) == make_key(name):
                return target
            name = target
        raise InputError(
            t"{Argument('aliases')} has a cycle through {name!r}. Map each alias to one final name."
        )

    ids = H.node_ids.tolist()
    new_ids = list(map(resolve_alias, ids))
    # An alias file has text, so "7" must merge with the node 7.
    indices = find_indices_by_text(H.node_ids, new_ids).tolist()
    new_ids = [new_id if index < 0 else ids[index] for new_id, index in zip(new_ids, indices, strict=True)]
    known_keys = set(map(make_key, [*ids, *targets.values()]))
    if unknown := [alias for alias in aliases if make_key(alias) not in known_keys]:
        note = f"Skipped {counted(len(unknown), 'alias', 'aliases')} of no node, such as {unknown[0]!r}."
        H = H.replace(notes=(*H.notes, note + suggest_names(unknown[0], ids)))
    return relabel_nodes(H, *factorize(new_ids))


def merge_case_variants(H: Hypergraph) -> Hypergraph:
    """Merge the nodes whose ids differ only in case, under the spelling of highest degree.

    Parameters
    ----------
    H : Hypergraph
        The hypergraph.

    Returns
    -------
    Hypergraph

    Examples
    --------
    >>> merge_case_variants(Hypergraph.from_edges([["TEA"], ["Tea", "jam"], ["Tea"]])).to_edges()
    [['Tea'], ['Tea', 'jam'], ['Tea']]
    """
    codes, _ = factorize([name.casefold() if isinstance(name, str) else name for name in H.node_ids.tolist()])
    by_degree = np.argsort(-H.degrees, kind="stable")
    _, first_indices = np.unique(codes[by_degree], return_index=True)
    return relabel_nodes(H, codes, H.node_ids[by_degree[first_indices]])


def relabel_nodes(H: Hypergraph, codes: IntArray, node_ids: Array) -> Hypergraph:
    """Return `H` with node ``v`` replaced by the node at index ``codes[v]`` of `node_ids`."""
    _, first_indices = np.unique(codes, return_index=True)
    fields = H.__getstate__() | H.columns_at("node", first_indices)
    return Hypergraph.from_positions(**fields | {"members": codes[H.members], "node_ids": node_ids})
