"""The hypergraph of an export that comes in parts. An edge that several parts have counts once."""

import re
from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from hedgerow.core.array_types import Array, IntArray
from hedgerow.core.errors import InputError, counted
from hedgerow.core.fields import COLUMNS, Level
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.ids import factorize, to_id_array, to_object_array
from hedgerow.core.messages import Argument
from hedgerow.core.numerics.arrays import build_indptr
from hedgerow.core.selection import take_nodes
from hedgerow.core.terms import Terms, get_terms
from hedgerow.io.tabular.column_names import is_author_column, normalize_column_name

_DOI = re.compile(r"10\.\d+/\S+")
_EDGE_ROLES = ("title", "doi", "keywords", "citations")


def concatenate_parts(parts: Sequence[Hypergraph], names: Sequence[str]) -> Hypergraph:
    """Return the union of `parts`, read from the files `names`. Nodes are matched by id, edges by DOI or id."""
    if len(parts) == 1:
        return parts[0]
    _check_same_node_column(parts, names)
    notes = [f"Read {len(parts):,} files as one.", *dict.fromkeys(note for H in parts for note in H.notes)]
    parts, terms = _unify_columns(parts)
    node_codes, node_ids = factorize(_concatenate_ids([H.node_ids for H in parts]))
    node_offsets = build_indptr(np.array([H.n_nodes for H in parts]))
    members = np.concatenate(
        [node_codes[offset + H.members] for H, offset in zip(parts, node_offsets, strict=False)]
    )
    fields = {level: _concatenate_columns(parts, level) for level in COLUMNS}
    ids = _concatenate_ids([H.edge_ids for H in parts])
    has_ids = not all(
        get_terms(H).edge is None and np.array_equal(H.edge_ids, np.arange(H.n_edges)) for H in parts
    )
    if has_ids and _do_ids_restart(parts):
        has_ids = False
        notes.append("The files use the same ids for different groups, so the groups are numbered anew.")
        fields["edge"]["edge_attrs"][terms.edge or "edge"] = ids
    targets, is_copy = _match_edges(parts, ids.tolist() if has_ids else None)
    is_first = targets == np.arange(len(targets))
    edge_ids = ids[is_first]
    if not has_ids or len(set(edge_ids.tolist())) < len(edge_ids):
        if has_ids:
            fields["edge"]["edge_attrs"][terms.edge or "edge"] = ids
        edge_ids = np.arange(len(edge_ids))
        terms = replace(terms, edge=None)
    if duplicate_count := int((~is_first).sum()):
        notes.append(
            f"Counted once {counted(duplicate_count, 'group')} with the DOI or id of an earlier one."
        )
    owners = np.repeat(np.arange(len(targets)), np.concatenate([H.sizes for H in parts]))
    new_owners = (np.cumsum(is_first) - 1)[targets][owners]
    incidences = np.flatnonzero(~is_copy[owners])
    _, first_indices = np.unique(
        new_owners[incidences] * len(node_ids) + members[incidences], return_index=True
    )
    incidences = incidences[first_indices]
    H = Hypergraph(
        build_indptr(np.bincount(new_owners[incidences], minlength=len(edge_ids))),
        members[incidences],
        node_ids,
        edge_ids,
        **_select_rows(fields["node"], np.unique(node_codes, return_index=True)[1]),
        **_select_rows(fields["edge"], np.flatnonzero(is_first)),
        **_select_rows(fields["incidence"], incidences),
        kind=next((H.kind for H in parts if H.kind != "undirected"), "undirected"),
        metadata={**parts[0].metadata, **terms.to_metadata()},
        notes=tuple(notes),
    )
    # A copy may spell its members in another way, which must not leave nodes behind.
    was_member = np.bincount(members, minlength=H.n_nodes) > 0
    return take_nodes(H, (H.degrees > 0) | ~was_member) if is_copy.any() else H


def _check_same_node_column(parts: Sequence[Hypergraph], names: Sequence[str]) -> None:
    """Raise unless the tables among `parts` have the same kind of member, as parts of one export do."""
    columns = {}
    for terms, name in zip(map(get_terms, parts), names, strict=True):
        if terms.node is not None and terms.producer is None and not re.search(r"\d$", terms.node):
            key = "authors" if is_author_column(terms.node) else normalize_column_name(terms.node)
            columns[key.removesuffix("s")] = f"{terms.node!r} in {name}"
    if len(columns) > 1:
        raise InputError(
            f"The files have different members: {' and '.join(list(columns.values())[:2])}. "
            "Read them separately, or give the columns one name."
        )


def _unify_columns(parts: Sequence[Hypergraph]) -> tuple[list[Hypergraph], Terms]:
    """Give each role one attribute name. Edge ids from different columns become attributes."""
    all_terms = list(map(get_terms, parts))
    names: dict[str, Any] = {
        role: next(filter(None, (getattr(terms, role) for terms in all_terms)), None)
        for role in ("node", "edge", "time", "producer", *_EDGE_ROLES)
    }
    has_one_id_column = len({normalize_column_name(terms.edge or "") for terms in all_terms}) == 1
    unified = []
    for H, terms in zip(parts, all_terms, strict=True):
        renames = {getattr(terms, role): names[role] for role in _EDGE_ROLES}
        attrs = {renames.get(name, name): values for name, values in H.edge_attrs.items()}
        if has_one_id_column or terms.edge is None:
            new_terms = replace(Terms(**names), edge=terms.edge)
        else:
            new_terms = replace(Terms(**names), edge=None)
            attrs[terms.edge] = H.edge_ids
            H = H.replace(edge_ids=np.arange(H.n_edges))
        unified.append(H.replace(edge_attrs=attrs, metadata={**H.metadata, **new_terms.to_metadata()}))
    return unified, Terms(**names)


def _concatenate_ids(arrays: list[Array]) -> Array:
    """Concatenate ids. If some parts have only integers and others text, all become text, as in one file."""
    if len({array.dtype == object for array in arrays if len(array)}) > 1:
        arrays = [
            array if array.dtype == object else to_object_array(list(map(str, array.tolist())))
            for array in arrays
        ]
    return to_id_array(np.concatenate(arrays))


def _do_ids_restart(parts: Sequence[Hypergraph]) -> bool:
    """Return whether two parts start with the same id, and most of the ids that they share are of different edges."""
    by_first_id: dict[Hashable, Hypergraph] = {}
    for H in parts:
        earlier = by_first_id.setdefault(H.edge_ids[0], H) if H.n_edges else H
        if earlier is not H:
            edges = dict(zip(earlier.edge_ids.tolist(), earlier.to_edges(), strict=True))
            pairs = zip(H.edge_ids.tolist(), H.to_edges(), strict=True)
            is_same = [set(edges[edge_id]) == set(members) for edge_id, members in pairs if edge_id in edges]
            if len(is_same) > 1 and 2 * sum(is_same) < len(is_same):
                return True
    return False


def _match_edges(parts: Sequence[Hypergraph], ids: list[Hashable] | None) -> tuple[IntArray, Array]:
    """Return for each edge the first one that it equals, and whether it is a copy whose members are dropped.

    Edges with one id are the same unless their DOIs or titles differ. Their members are united, since the rows of an
    edge may lie in two parts.
    """
    dois = [match and match[0] for H in parts for match in map(_DOI.search, _get_texts(H, "doi"))]
    titles = [normalize_column_name(title) for H in parts for title in _get_texts(H, "title")]
    part_starts = np.repeat(
        build_indptr(np.array([H.n_edges for H in parts]))[:-1], [H.n_edges for H in parts]
    )
    targets = np.arange(len(dois))
    is_copy = np.zeros(len(dois), dtype=bool)
    first_by_doi: dict[str, int] = {}
    first_by_id: dict[Hashable, int] = {}
    for edge, doi in enumerate(dois):
        if doi and (first := first_by_doi.setdefault(doi, edge)) < part_starts[edge]:
            targets[edge] = targets[first]
            is_copy[edge] = True
        elif ids is not None:
            first = first_by_id.setdefault(ids[edge], edge)
            pairs = [(texts[first], texts[edge]) for texts in (dois, titles)]
            if all(not earlier or not later or earlier == later for earlier, later in pairs):
                targets[edge] = targets[first]
    return targets, is_copy


def _get_texts(H: Hypergraph, role: str) -> list[str]:
    """Return the lowercase DOI or title of each edge, or ""."""
    terms = get_terms(H)
    name = getattr(terms, role) or next(
        (name for name in H.edge_attrs if normalize_column_name(name) == role), None
    )
    if name is None and normalize_column_name(terms.edge) != role:
        return [""] * H.n_edges
    values = H.edge_ids if name is None else H.edge_attrs[name]
    return [value.casefold() if isinstance(value, str) else "" for value in values.tolist()]


def _concatenate_columns(parts: Sequence[Hypergraph], level: Level) -> dict[str, Any]:
    """Return the weights, times, directions and attributes of `level`, with missing values where a part has none."""
    row_counts = [getattr(H, f"n_{level}s") for H in parts]

    def concatenate_column(columns: list[Array | None], missing_value: Any) -> Array | None:
        dtypes = {column.dtype for column in columns if column is not None}
        if not dtypes:
            return None
        if {dtype.kind for dtype in dtypes} == {"M"}:
            missing_value = np.datetime64("NaT", "us")
        elif missing_value is None and len(dtypes) > 1 and not all(dtype.kind in "if" for dtype in dtypes):
            columns = [None if column is None else column.astype(object) for column in columns]
        pairs = zip(columns, row_counts, strict=True)
        return np.concatenate(
            [np.full(count, missing_value) if column is None else column for column, count in pairs]
        )

    fields: dict[str, Any] = {
        name: concatenate_column(
            _unify_times(parts) if name == "times" else [getattr(H, name) for H in parts],
            0 if name == "directions" else np.nan,
        )
        for name in COLUMNS[level]
        if not name.endswith("_ids")
    }
    attrs = [getattr(H, f"{level}_attrs") for H in parts]
    names = dict.fromkeys(name for columns in attrs for name in columns)
    return fields | {
        f"{level}_attrs": {
            name: concatenate_column([columns.get(name) for columns in attrs], None) for name in names
        }
    }


def _unify_times(parts: Sequence[Hypergraph]) -> list[Array | None]:
    """Return the times of each part. If some have only years, dates become years."""
    columns = [H.times for H in parts]
    numbers = [times for times in columns if times is not None and times.dtype.kind != "M"]
    if not numbers or len(numbers) == sum(times is not None for times in columns):
        return columns
    if any(((times < 1000) | (times > 9999)).any() for times in numbers):
        raise InputError(
            t"Some files have dates as times and others numbers. Add {Argument('time', 'none')}."
        )
    return [
        np.where(np.isnat(times), np.nan, times.astype("datetime64[Y]").astype(np.int64) + 1970)
        if times is not None and times.dtype.kind == "M"
        else times
        for times in columns
    ]


def _select_rows(fields: dict[str, Any], indices: IntArray) -> dict[str, Any]:
    return {
        name: _select_rows(column, indices) if isinstance(column, dict) else column[indices]
        for name, column in fields.items()
        if column is not None
    }
