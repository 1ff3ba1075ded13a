"""Polars frames of per-node and per-edge values, keyed by the user's ids."""

from collections.abc import Mapping
from typing import Any

import numpy as np
lazy import polars as pl

from hedgerow.core.alignment import align_by_id
from hedgerow.core.array_types import Array
from hedgerow.core.errors import InputError


def build_frame(key: str, ids: Array, columns: Mapping[str, Any]) -> pl.DataFrame:
    """Return a frame whose first column, named `key`, holds `ids`. A matrix becomes numbered columns."""
    series = [pl.Series(key, list(map(str, ids.tolist())) if ids.dtype == object else ids)]
    if ids.dtype == object and series[0].n_unique() < len(ids):
        merged = series[0].filter(series[0].is_duplicated())[0]
        raise InputError(
            f"The {key}s {merged} and {merged!r} are different, but would look the same in a table. Rename one."
        )
    for name, values in columns.items():
        array = np.asarray(align_by_id(ids, values, name=name, level=key))
        if len(array) != len(ids):
            raise InputError(f"{name} needs one value for each {key} ({len(ids):,}), but has {len(array):,}.")
        if array.ndim == 2:
            series += [pl.Series(f"{name}{j}", array[:, j]) for j in range(array.shape[1])]
        else:
            series.append(pl.Series(name, array.tolist() if array.dtype == object else array, strict=False))
    return pl.DataFrame(series)
