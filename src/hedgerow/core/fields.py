"""The fields of a `Hypergraph`: their validation, and their conversion to read-only arrays."""

from collections.abc import Mapping
from numbers import Real
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from hedgerow.core import ids as _ids
from hedgerow.core.alignment import convert_column
from hedgerow.core.array_types import Array, IntArray
from hedgerow.core.errors import InputError

TAIL = 1
HEAD = 2
"""The bits of ``Hypergraph.directions``. A member on both sides of a directed edge has both."""


DIRECTION_NAMES = {"tail": TAIL, "head": HEAD, "both": TAIL | HEAD}
"""The words for those bits in files."""


KINDS = ("undirected", "directed", "asc")
"""The values of ``Hypergraph.kind``."""


type Level = Literal["node", "edge", "incidence"]


COLUMNS: dict[Level, tuple[str, ...]] = {
    "node": ("node_ids", "node_weights"),
    "edge": ("edge_ids", "edge_weights", "times"),
    "incidence": ("incidence_weights", "directions"),
}
"""The fields that hold one value for each node, edge and incidence, beside the attribute columns."""


def freeze_array(values: ArrayLike, dtype: Any = None) -> Array:
    """Return a read-only array that no later write to ``values`` can change."""
    array = np.ascontiguousarray(values, dtype=dtype)
    if array.base is not None or (array is values and array.flags.writeable):
        array = array.copy()
    array.flags.writeable = False
    return array


def are_fields_equal(first: Any, second: Any) -> bool:
    """Return whether two arrays, mappings of arrays or scalars are equal. Missing values equal each other."""
    if isinstance(first, Mapping):
        return first.keys() == second.keys() and all(
            are_fields_equal(first[name], second[name]) for name in first
        )
    if not isinstance(first, np.ndarray) or not isinstance(second, np.ndarray):
        return type(first) is type(second) and first == second
    if first.shape != second.shape or (first.dtype.kind == "M") != (second.dtype.kind == "M"):
        return False
    return bool(((first == second) | ((first != first) & (second != second))).all())


def convert_structure(indptr: ArrayLike, members: ArrayLike, node_count: int) -> tuple[IntArray, IntArray]:
    """Check the CSR arrays, and return them frozen. Fixed dtypes let every kernel compile once."""
    indptr = np.asarray(indptr)
    members = np.asarray(members)
    for name, array in (("indptr", indptr), ("members", members)):
        if array.ndim != 1 or (array.size and array.dtype.kind not in "iu"):
            raise InputError(
                f"{name} must be a flat array of integers, not {array.dtype} of shape {array.shape}."
            )
    if not len(indptr) or indptr[0] != 0 or indptr[-1] != len(members) or (indptr[1:] < indptr[:-1]).any():
        raise InputError(
            f"indptr must start at 0, never decrease, and end at len(members), {len(members):,}."
        )
    if len(members) and (members.min() < 0 or members.max() >= node_count):
        raise InputError(
            f"members must be indices of node_ids, from 0 to {node_count - 1}, "
            f"but range from {members.min()} to {members.max()}."
        )
    return freeze_array(indptr, np.int64), freeze_array(members, np.int32)


def convert_ids(values: Any) -> Array:
    is_converted = isinstance(values, np.ndarray) and values.dtype == object and not values.flags.writeable
    return freeze_array(values if is_converted else _ids.to_id_array(values))


def check_distinct_nodes(node_ids: Array) -> None:
    if node_ids.dtype == object:
        has_duplicates = len(set(node_ids.tolist())) < len(node_ids)
    else:
        ordered = np.sort(node_ids)
        has_duplicates = bool((ordered[1:] == ordered[:-1]).any())
    if has_duplicates:
        _ids.validate_unique_ids(node_ids, "node")  # Raises the error that names them.


def split_attributes(attrs: Any, level: str) -> Mapping[str, Any]:
    """Return the columns of a mapping or a frame. A frame's column named ``level`` holds the ids."""
    if not hasattr(attrs, "columns"):
        return dict(attrs)
    return {
        name: attrs[[level, name]] if level in attrs.columns else attrs[name]
        for name in attrs.columns
        if name != level
    }


def convert_field(name: str, values: Any, level: str, expected_length: int) -> Array:
    try:
        values = _convert_times(values) if name == "times" else np.asarray(values)
        if name.endswith("_weights"):
            values = values.astype(np.float64, copy=False)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} has an invalid value: {error}") from None
    if name == "directions":
        if values.size and (values.dtype.kind not in "iu" or values.min() < 0 or values.max() > TAIL | HEAD):
            raise InputError("directions must hold only 0, TAIL (1), HEAD (2) or both (3).")
        values = values.astype(np.int8, copy=False)
    return convert_attribute(name, values, level, expected_length)


def _convert_times(values: Any) -> Array:
    times = np.asarray(values)
    if times.dtype.kind in "iufM":
        return times
    is_numeric = times.dtype == object and any(isinstance(time, Real) for time in times.flat)
    return times.astype(np.float64 if is_numeric else "datetime64[us]")


def convert_attribute(name: str, values: Any, level: str, expected_length: int) -> Array:
    if not isinstance(values, np.ndarray):
        values = values.to_numpy() if hasattr(values, "columns") else convert_column(list(values))
    if values.shape == (expected_length, 1):
        values = values[:, 0]
    if values.shape != (expected_length,):
        raise InputError(
            f"{name} needs one value for each {level} ({expected_length:,}), but has shape {values.shape}."
        )
    return freeze_array(values, object if values.dtype.kind == "U" else None)
