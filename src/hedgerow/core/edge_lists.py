"""Normalization of the edge lists that `Hypergraph.from_edges` accepts."""

from collections.abc import Iterable, Mapping, Sized
from typing import Any

import numpy as np

from hedgerow.core import ids as _ids
from hedgerow.core.alignment import align_by_id, has_index
from hedgerow.core.errors import InputError
from hedgerow.core.fields import (
    HEAD,
    TAIL,
    split_attributes,
)


def strip_row_indexes(edges: Any, fields: Mapping[str, Any]) -> dict[str, Any]:
    """Return the edge fields, with pandas columns of the same table as ``edges`` made positional."""

    def strip_index(name: str, values: Any) -> Any:
        if not has_index(values):
            return values
        if has_index(edges) and values.index.equals(edges.index):
            return values.to_numpy()
        if "edge_ids" in fields:
            return values
        if has_index(edges):
            return align_by_id(_ids.to_id_array(edges.index), values, name=name, level="edge")
        if not np.array_equal(values.index, np.arange(len(values))):
            raise InputError(
                f"The index of {name} is ambiguous, because the edges have no ids. "
                f"Give edge_ids, or pass {name}.to_numpy() for positions."
            )
        return values

    columns = {name: strip_index(name, fields[name]) for name in ("edge_weights", "times") if name in fields}
    attrs = split_attributes(fields.get("edge_attrs", {}), "edge")
    columns["edge_attrs"] = {name: strip_index(name, values) for name, values in attrs.items()}
    return columns


def flatten_directed_edges(edges: list[Any]) -> tuple[list[Any], list[int]]:
    """Return the members of each ``(tail, head)`` pair, and the direction of each incidence."""
    member_lists = []
    directions: list[int] = []
    for index, edge in enumerate(edges):
        if len(edge) != 2 or not all(map(_is_member_list, edge)):
            raise InputError(
                f"Edge {index} is {edge!r}, but with kind='directed' and no directions, each edge must be a "
                "pair (tail, head) of member lists."
            )
        tail, head = to_member_lists(edge)
        member_lists.append([*tail, *head])
        directions += [TAIL] * len(tail) + [HEAD] * len(head)
    return member_lists, directions


def _is_member_list(value: Any) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes)


def to_member_lists(edges: Iterable[Any]) -> list[Any]:
    member_lists = list(edges)
    if set(map(type, member_lists)) <= {list, tuple}:
        return member_lists
    for index, members in enumerate(member_lists):
        if not _is_member_list(members):
            raise InputError(f"Edge {index} is {members!r}, but each edge must be a list of its members.")
        if isinstance(members, np.ndarray):
            member_lists[index] = members.tolist()
        elif isinstance(members, set | frozenset) and not set(map(type, members)) <= {int}:
            # The order of a set of strings changes from one process to the next, and results would too.
            member_lists[index] = sorted(members, key=repr)
        elif not isinstance(members, Sized):
            member_lists[index] = list(members)
    return member_lists
