"""Conversion between a hypergraph's columns and records: one dictionary for each node, edge or incidence."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any

import numpy as np
from msgspec import Struct

from hedgerow.core.array_types import Array, IntArray
from hedgerow.core.errors import InputError, counted
from hedgerow.core.fields import DIRECTION_NAMES, HEAD, TAIL, Level
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.ids import Factorizer, to_object_array
from hedgerow.core.numerics.arrays import build_indptr
from hedgerow.core.runtime.progress import logger
from hedgerow.io.size_limits import check_cell_count

type Attrs = dict[str, Any]

TIME_ATTRIBUTE = "timestamp"
"""The edge attribute that holds the times, as in XGI's data."""

_ISO_TIME = re.compile(r"\d{4}-\d\d(?:-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d{1,6})?)?)?)?")
_MAX_FLOAT = 1e308


@dataclass
class Records:
    """The nodes, edges or incidences that a source lists. An id may be repeated.

    If `weights` is None, the attribute ``weight`` gives the weights; otherwise it only fills missing ones.
    """

    ids: Sequence[Any] | Array = ()
    attrs: Sequence[Mapping[str, Any] | None] = ()
    weights: Sequence[float | None] | None = None


class DirectedMembers(Struct):
    """The members of a directed edge."""

    tail: list[int | str] = []
    head: list[int | str] = []


def build_hypergraph(
    nodes: Records,
    edges: Records,
    incidence_edge_ids: Sequence[Any] | Array,
    incidences: Records,
    directions: Sequence[Any] = (),
    *,
    factorizers: Mapping[str, Factorizer] | None = None,
    notes: Iterable[str] = (),
    **fields: Any,
) -> Hypergraph:
    """Build a hypergraph from records. ``incidences.ids`` are node ids, and `directions` are their names.

    A streaming reader passes `factorizers` that hold all ids, those of `nodes` and `edges` first. Only the lengths
    of ``nodes.ids`` and ``edges.ids`` are then used.
    """
    incidence_codes: dict[str, IntArray] = {}
    notes = list(notes)
    for level, records, incidence_ids in (
        ("node", nodes, incidences.ids),
        ("edge", edges, incidence_edge_ids),
    ):
        record_count = len(records.ids)
        factorizer = factorizers[level] if factorizers else Factorizer()
        if not factorizers:
            factorizer.add_batch([*records.ids, *incidence_ids])
        codes, ids = factorizer.finish_codes(partial(_describe_record, level, record_count))
        record_codes = codes[:record_count]
        incidence_codes[level] = codes[record_count:]
        fields[f"{level}_ids"] = ids
        fields |= _build_columns(level, records, record_codes, len(ids))
        if duplicate_count := record_count - 1 - int(record_codes.max(initial=-1)):
            notes.append(f"Merged {counted(duplicate_count, f'repeated {level} record')}.")
    order = np.argsort(incidence_codes["edge"], kind="stable")
    if len(incidences.attrs) or len(incidences.weights or ()):
        fields |= _build_columns("incidence", incidences, np.argsort(order), len(order))
    if any(directions):
        fields["directions"] = np.array([DIRECTION_NAMES.get(name, 0) for name in directions], np.int8)[order]
    fields["times"] = _extract_times(fields["edge_attrs"])
    indptr = build_indptr(np.bincount(incidence_codes["edge"], minlength=len(fields["edge_ids"])))
    return Hypergraph.from_positions(indptr, incidence_codes["node"][order], **fields, notes=tuple(notes))


def _describe_record(level: str, record_count: int, index: int) -> str:
    return f"{level}s[{index}]" if index < record_count else f"incidences[{index - record_count}]"


def _build_columns(level: str, records: Records, indices: IntArray, row_count: int) -> dict[str, Any]:
    """Return the weights and attributes of `level`, with record ``i`` in row ``indices[i]``."""
    names = dict.fromkeys(chain.from_iterable(filter(None, records.attrs)))
    check_cell_count(len(names) * row_count, sum(map(len, filter(None, records.attrs))))
    columns: dict[str, list[Any]] = {name: [None] * row_count for name in names}
    for index, attrs in zip(indices.tolist() if names else (), records.attrs, strict=False):
        for name, value in (attrs or {}).items():
            columns[name][index] = value
    weights = np.full(row_count, np.nan)
    if "weight" in columns and all(value is None or _is_real(value) for value in columns["weight"]):
        weights[:] = columns["weight"]
        if records.weights is None:
            del columns["weight"]
    if records.weights is not None and len(records.weights):
        explicit_weights = np.array(records.weights, dtype=np.float64)
        is_present = ~np.isnan(explicit_weights)
        weights[indices[is_present]] = explicit_weights[is_present]
    return {
        f"{level}_weights": None if np.isnan(weights).all() else weights,
        f"{level}_attrs": {str(name): _convert_column(values) for name, values in columns.items()},
    }


def _is_real(value: Any) -> bool:
    """Return whether `value` is NaN or a number that fits a float."""
    is_number = isinstance(value, int | float | np.number) and not isinstance(value, bool)
    return is_number and not abs(value) > _MAX_FLOAT


def _convert_column(values: list[Any]) -> Array:
    types = set(map(type, values))
    if types in ({float}, {bool}) or (types == {int} and max(map(abs, values)) < 2**63):
        return np.array(values)
    return to_object_array(values)


def _extract_times(edge_attrs: dict[str, Array]) -> Array | None:
    """Return the times in `edge_attrs`, and remove the attribute if writing the times reproduces it."""
    if TIME_ATTRIBUTE not in edge_attrs:
        return None
    times = _parse_times(edge_attrs[TIME_ATTRIBUTE])
    if times is not None and _replace_nan(_to_json_values(times)) == _replace_nan(
        edge_attrs[TIME_ATTRIBUTE].tolist()
    ):
        del edge_attrs[TIME_ATTRIBUTE]
    return times


def _replace_nan(values: list[Any]) -> list[Any]:
    return [None if _is_null(value) else value for value in values]


def _parse_times(column: Array) -> Array | None:
    if column.dtype.kind in "iM":
        return column
    values = column.tolist()
    if all(value is None or _is_real(value) for value in values):
        times = np.array(values, dtype=np.float64)
        return None if np.isnan(times).all() and len(times) else times
    texts = [
        value.removesuffix("Z").removesuffix("+00:00")
        if isinstance(value, str)
        else "NaT"
        if value is None
        else ""
        for value in values
    ]
    try:
        is_valid = all(text == "NaT" or _ISO_TIME.fullmatch(text) for text in texts)
        return np.array(texts, "datetime64[us]") if is_valid else None
    except ValueError:
        return None


def _to_json_values(column: Array) -> list[Any]:
    if column.dtype.kind != "M":
        return list(column.tolist())
    is_whole_seconds = ((column == column.astype("datetime64[s]")) | np.isnat(column)).all()
    texts = np.datetime_as_string(column, "s" if is_whole_seconds else "us").tolist()
    return [None if text == "NaT" else text for text in texts]


def _rename_attribute(columns: dict[str, Array], name: str) -> None:
    """Move the attribute `name`, if there is one, to an unused name, so that times or weights do not overwrite it."""
    if name in columns:
        new_name = name
        while new_name in columns:
            new_name += "_"
        columns[new_name] = columns.pop(name)
        logger.info("The attribute %r is written as %r, because its name is reserved.", name, new_name)


def collect_attribute_columns(
    H: Hypergraph, level: Level, *, include_weights: bool = True
) -> dict[str, Array]:
    """Return the attributes of `level`, with the times as ``timestamp`` and the weights as ``weight``."""
    columns = dict(getattr(H, f"{level}_attrs"))
    if level == "edge" and H.times is not None:
        stored = _parse_times(columns[TIME_ATTRIBUTE]) if TIME_ATTRIBUTE in columns else None
        if (
            stored is None
            or stored.dtype != H.times.dtype
            or not np.array_equal(stored, H.times, equal_nan=True)
        ):
            _rename_attribute(columns, TIME_ATTRIBUTE)
            columns[TIME_ATTRIBUTE] = H.times
    if include_weights and (weights := getattr(H, f"{level}_weights")) is not None:
        if "weight" in columns and _to_json_values(columns["weight"]) != _to_json_values(weights):
            _rename_attribute(columns, "weight")
        columns["weight"] = weights
    return columns


def convert_columns_to_dicts(columns: Mapping[str, Array]) -> list[Attrs]:
    """Return one dictionary for each row of `columns`, without its missing values."""
    rows = zip(*map(_to_json_values, columns.values()), strict=True)
    return [
        {name: value for name, value in zip(columns, row, strict=True) if not _is_null(value)} for row in rows
    ]


def _is_null(value: Any) -> bool:
    return value is None or (isinstance(value, float) and value != value)


def to_attribute_dicts(H: Hypergraph, level: Level) -> list[Attrs]:
    """Return the attributes, weight and time of each node, edge or incidence."""
    if columns := collect_attribute_columns(H, level):
        return convert_columns_to_dicts(columns)
    return [{} for _ in range(getattr(H, f"n_{level}s"))]


def get_direction_names(H: Hypergraph) -> list[str | None]:
    """Return ``"tail"``, ``"head"``, ``"both"`` or None for each incidence."""
    if H.directions is None:
        return [None] * H.n_incidences
    names = {bits: name for name, bits in DIRECTION_NAMES.items()}
    return list(map(names.get, H.directions.tolist()))


def add_direction_attributes(H: Hypergraph, incidence_attrs: Iterable[Attrs]) -> None:
    """Set ``direction`` in the dictionary of each incidence that has one."""
    for attrs, name in zip(incidence_attrs, get_direction_names(H), strict=True):
        if name is not None:
            attrs["direction"] = name


def expand_directions(H: Hypergraph) -> tuple[IntArray, Array]:
    """Return incidence indices and ``"tail"``, ``"head"`` or None for each. One on both sides is listed twice."""
    bits = np.zeros(H.n_incidences, np.int8) if H.directions is None else H.directions
    indices = np.repeat(np.arange(H.n_incidences), np.where(bits == TAIL | HEAD, 2, 1))
    names = np.array([None, "tail", "head", "tail"], dtype=object)[bits[indices]]
    names[1:][indices[1:] == indices[:-1]] = "head"
    return indices, names


def flatten_edges(edges: Iterable[tuple[Any, Any]]) -> tuple[list[Any], Records, list[str | None]]:
    """Return the incidence arguments of `build_hypergraph` for ``(edge id, members)`` pairs."""
    edge_ids: list[Any] = []
    node_ids: list[Any] = []
    directions: list[str | None] = []
    for edge_id, members in edges:
        is_directed = isinstance(members, DirectedMembers)
        sides = [("tail", members.tail), ("head", members.head)] if is_directed else [(None, members)]
        for direction, side_members in sides:
            edge_ids += [edge_id] * len(side_members)
            node_ids += side_members
            directions += [direction] * len(side_members)
    return edge_ids, Records(node_ids), directions


def list_edge_members(H: Hypergraph, node_names: list[Any]) -> list[Any]:
    """Return the members of each edge, as a list or, if `H` has directions, as `DirectedMembers`."""
    edges: list[Any] = [[] if H.directions is None else DirectedMembers() for _ in range(H.n_edges)]
    indices, directions = expand_directions(H)
    for edge, node, direction in zip(
        H.owners[indices].tolist(), H.members[indices].tolist(), directions, strict=True
    ):
        if direction is None and H.directions is not None:
            raise InputError(
                "This format needs a direction for every member or for none. Write .hif.json instead."
            )
        members = getattr(edges[edge], direction) if direction else edges[edge]
        members.append(node_names[node])
    return edges


def check_json_ids(ids: Array, level: str) -> None:
    """Raise `InputError` unless each id is a string or an integer."""
    if ids.dtype == object and not set(map(type, ids.tolist())) <= {int, str}:
        invalid_id = next(value for value in ids.tolist() if type(value) not in (int, str))
        raise InputError(
            f"This format holds text and integer ids only, not the {level} {invalid_id!r}. Rename it."
        )
