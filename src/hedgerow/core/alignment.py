"""Alignment of values that are keyed by id with the node or edge order of a hypergraph."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from hedgerow.core.array_types import Array, IntArray
from hedgerow.core.errors import InputError, counted, listing
from hedgerow.core.ids import find_indices, to_object_array, validate_unique_ids
from hedgerow.core.runtime.progress import logger

MAX_UNKNOWN_COUNT = 3
MAX_UNKNOWN_FRACTION = 0.1
"""Labels may name this many unknown ids, or this fraction of their ids, whichever is larger."""


def align_by_id(
    ids: Array, values: Any, *, name: str, level: str = "node", skip_unknown: bool = False
) -> Any:
    """Return ``values`` in the order of ``ids``.

    Parameters
    ----------
    ids
        The node ids or edge ids of a hypergraph.
    values
        Keyed by id: a mapping, a pandas Series or DataFrame (by its index), or a pandas or Polars frame with a
        column named ``level``. Anything else is positional, as is a default pandas index of ``len(ids)`` rows
        that cannot be read as ids.
    name
        The parameter's name, for error messages.
    level
        ``"node"`` or ``"edge"``.
    skip_unknown
        Whether to skip a few keys that are not in ``ids``, with a notice.

    Returns
    -------
    Any
        Positional values unchanged. Otherwise an array with a row for each id; an id without a value has NaN
        among floats, NaT among dates, and None otherwise.

    Raises
    ------
    InputError
        If a key is unknown or repeated, or if an index is valid both as ids and as positions and the two differ.

    Examples
    --------
    >>> align_by_id(np.array([7, 5, 6]), {5: "x", 7: "y"}, name="labels").tolist()
    ['y', 'x', None]
    """
    if isinstance(values, Mapping):
        keys = list(values)
        rows = convert_column(list(values.values()))
    elif level in getattr(values, "columns", ()):
        keys = values[level].to_list()
        rows = values[[column for column in values.columns if column != level]].to_numpy()
    elif has_index(values) and not _is_positional(ids, values.index, name, level):
        keys = values.index.tolist()
        rows = values.to_numpy()
    else:
        return values
    key_ids = validate_unique_ids(keys, level)
    indices = find_indices(ids, key_ids)
    is_known = indices >= 0
    unknown_ids = key_ids[~is_known].tolist()
    if unknown_ids and skip_unknown and can_skip_unknown(len(unknown_ids), len(key_ids)):
        warn_unknown_ids(name, unknown_ids, level)
    elif unknown_ids:
        raise InputError(
            f"{name}: the data has no {level} called {listing(unknown_ids)}. "
            f"Its {level}s look like {listing(ids[:3].tolist())}."
        )
    return _scatter_rows(rows[is_known], indices[is_known], len(ids))


def has_index(values: Any) -> bool:
    """Return whether ``values`` is a pandas Series or DataFrame, without importing pandas."""
    return hasattr(values, "iloc")


def convert_column(values: list[Any]) -> Array:
    """Return a flat array: numeric if all values have one numeric type, otherwise of Python objects."""
    is_numeric = set(map(type, values)) in ({int}, {float}, {bool})
    return np.array(values) if is_numeric else to_object_array(values)


def can_skip_unknown(unknown_count: int, key_count: int) -> bool:
    """Return whether so few keys are unknown that the rest evidently refer to this hypergraph."""
    limit = max(MAX_UNKNOWN_COUNT, MAX_UNKNOWN_FRACTION * key_count)
    return unknown_count <= limit and 2 * unknown_count < key_count


def warn_unknown_ids(name: str, unknown_ids: list[Any], level: str) -> None:
    """Log that the values of ``name`` for ``unknown_ids`` were skipped."""
    description = counted(len(unknown_ids), level)
    logger.warning("Skipped the %s of %s that the data lacks: %s.", name, description, listing(unknown_ids))


def _is_positional(ids: Array, index: Any, name: str, level: str) -> bool:
    is_default = type(index).__name__ == "RangeIndex" and index.name is None
    if not is_default or not np.array_equal(index, np.arange(len(ids))):
        return False
    indices = find_indices(ids, index)
    if (indices >= 0).all() and not np.array_equal(indices, index):
        raise InputError(
            f"The index of {name}, 0 to {len(ids) - 1}, is ambiguous: it could hold {level} ids or positions, "
            f"and their orders differ. Pass {name}.rename_axis({level!r}) for ids, or {name}.to_numpy() for positions."
        )
    return True


def _scatter_rows(rows: Array, indices: IntArray, row_count: int) -> Array:
    shape = (row_count, *rows.shape[1:])
    if len(indices) == row_count:
        aligned = np.empty(shape, dtype=rows.dtype)
    elif rows.dtype.kind in "fM":
        aligned = np.full(shape, None, dtype=rows.dtype)
    else:
        aligned = np.full(shape, None, dtype=object)
    aligned[indices] = rows
    return aligned
