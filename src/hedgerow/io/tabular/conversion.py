"""Conversion of other libraries' frames, and of Python values, to Polars."""

from typing import Any

import numpy as np
import polars as pl
lazy import narwhals

from hedgerow.core.errors import InputError


def convert_frame(frame: Any) -> pl.DataFrame:
    """Return any eager frame as a Polars frame, with categories as strings. PyArrow is not required."""
    if not isinstance(frame, pl.DataFrame):
        try:
            wrapped = narwhals.from_native(frame, eager_only=True)
        except TypeError:
            raise InputError(
                f"Expected a pandas, Polars or Arrow frame, not {type(frame).__name__}."
            ) from None
        frame = pl.DataFrame([_convert_column(column) for column in wrapped.iter_columns()])
    converted: pl.DataFrame = frame.with_columns(
        pl.col(pl.Categorical, pl.Enum).cast(pl.String),
        pl.col(pl.List(pl.Categorical)).cast(pl.List(pl.String)),
    )
    return converted


def _convert_column(column: Any) -> pl.Series:
    name = str(column.name)
    is_null = column.is_null().to_numpy()
    if column.dtype.is_temporal() or (column.dtype.is_numeric() and not is_null.any()):
        values = column.to_numpy()
        return pl.Series(name, values.astype("datetime64[us]") if values.dtype.kind == "M" else values)
    return build_series(
        name, [None if null else value for value, null in zip(column.to_list(), is_null, strict=True)]
    )


def build_series(name: str, values: list[Any]) -> pl.Series:
    """Return Python values as a column. Mixed types stay objects, so that ``2`` and ``"2"`` remain distinct."""
    types = set(map(type, values)) - {type(None)}
    if types & {np.ndarray, tuple, set, frozenset}:
        return build_series(name, [_convert_collection(value) for value in values])
    item_types = {type(item) for value in values if value for item in value} if types == {list} else set()
    is_uniform = (len(types) <= 1 or types == {int, float}) and len(item_types) <= 1
    is_nested = dict in types or bool(item_types & {dict, list})
    if not is_uniform or is_nested:
        return pl.Series(name, values, dtype=pl.Object)
    try:
        return pl.Series(name, values, dtype=pl.Float64 if float in types else None)
    except TypeError, OverflowError:
        return pl.Series(name, values, dtype=pl.Object)


def _convert_collection(value: Any) -> Any:
    match value:
        case set() | frozenset():
            return sorted(value, key=repr)
        case np.ndarray():
            return value.tolist()
        case tuple():
            return list(value)
        case _:
            return value
