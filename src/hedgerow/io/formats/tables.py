"""A hypergraph as a table with one row per incidence, or one row per edge."""

import re
from typing import Any

import numpy as np
import polars as pl

from hedgerow.core.array_types import Array, IntArray
from hedgerow.core.errors import InputError, check_choice
from hedgerow.core.fields import Level
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.ids import format_ids
from hedgerow.io.atomic_write import write_bytes
from hedgerow.io.json_codec import encode_json
from hedgerow.io.optional_imports import import_library
from hedgerow.io.records import get_direction_names
from hedgerow.io.source import PathLike, Source
from hedgerow.io.tabular.conversion import build_series
from hedgerow.io.tabular.frames import convert_table
from hedgerow.io.tabular.options import TABLE_SHAPES, ReadOptions
from hedgerow.io.tabular.reader import load_table
from hedgerow.io.tabular.writer import encode_table

UNSAFE_TEXT = re.compile(r"^\s|\s$|[\r\0]")
"""What the cell of an untyped table does not preserve."""


def read_hypergraph(source: Source, options: ReadOptions, format: str) -> Hypergraph:
    """Read a table in a format that has column names and types."""
    return convert_table(load_table(source, format, options, ()), options)


def to_polars(H: Hypergraph, *, shape: str = "memberships") -> pl.DataFrame:
    """Convert a hypergraph to a Polars frame, which `Hypergraph.from_frame` reads back.

    Parameters
    ----------
    H : Hypergraph
        The hypergraph.
    shape : {"memberships", "groups"}, default="memberships"
        One row per incidence, with the columns ``edge`` and ``node``, or per edge, with ``edge`` and ``members``.

    Returns
    -------
    polars.DataFrame
        Times, weights and directions follow as ``time``, ``edge_weight`` and so on, and attributes as ``edge:NAME``,
        ``node:NAME`` and ``incidence:NAME``.

    Raises
    ------
    InputError
        If `shape` is unknown.
    """
    check_choice("shape", shape, TABLE_SHAPES)
    if shape == "groups":
        columns = [build_column("edge", H.edge_ids), build_series("members", H.to_edges())]
        return pl.DataFrame(columns + _build_value_columns(H, "edge"))
    columns = [build_column("edge", H.edge_ids, H.owners), build_column("node", H.node_ids, H.members)]
    columns += _build_value_columns(H, "edge", H.owners)
    columns += _build_value_columns(H, "node", H.members)
    columns += _build_value_columns(H, "incidence")
    if H.directions is not None:
        columns.append(pl.Series("direction", get_direction_names(H), dtype=pl.String))
    return pl.DataFrame(columns)


def to_pandas(H: Hypergraph, *, shape: str = "memberships") -> Any:
    """Convert a hypergraph to a pandas frame, which `Hypergraph.from_frame` reads back.

    Parameters
    ----------
    H : Hypergraph
        The hypergraph.
    shape : {"memberships", "groups"}, default="memberships"
        One row per incidence, or per edge.

    Returns
    -------
    pandas.DataFrame
        The columns of `to_polars`.

    Raises
    ------
    MissingExtraError
        If pandas is not installed.
    """
    # Polars' own conversion requires PyArrow.
    columns = {
        column.name: column.to_list()
        if column.dtype.is_nested() or column.dtype.is_object()
        else column.to_numpy()
        for column in to_polars(H, shape=shape)
    }
    return import_library("pandas").DataFrame(columns)


def build_column(name: str, values: Array, indices: IntArray | None = None) -> pl.Series:
    """Return `values`, or those at `indices`, as a Polars column."""
    if values.dtype.kind == "M":
        values = values.astype("datetime64[us]")
    column = build_series(name, values.tolist()) if values.dtype == object else pl.Series(name, values)
    return column if indices is None else column.gather(indices)


def _build_value_columns(H: Hypergraph, level: Level, indices: IntArray | None = None) -> list[pl.Series]:
    columns = {
        "time": H.times if level == "edge" else None,
        f"{level}_weight": getattr(H, f"{level}_weights"),
    }
    columns |= {f"{level}:{name}": values for name, values in getattr(H, f"{level}_attrs").items()}
    return [build_column(name, values, indices) for name, values in columns.items() if values is not None]


def stringify_ids(ids: Array, level: str, unsafe: re.Pattern[str] | None) -> Array:
    """Return integer ids unchanged, and any others as strings."""
    return np.array(format_ids(ids, level, unsafe), dtype=object) if ids.dtype == object else ids


def write_hypergraph(H: Hypergraph, path: PathLike, format: str, shape: str) -> None:
    """Write a table of either shape."""
    is_text = format in ("csv", "tsv", "excel")
    if format != "jsonl":
        unsafe = UNSAFE_TEXT if is_text else None
        H = H.replace(
            node_ids=stringify_ids(H.node_ids, "node", unsafe),
            edge_ids=stringify_ids(H.edge_ids, "edge", unsafe),
        )
    frame = to_polars(H, shape=shape)
    if shape == "groups" and is_text:
        frame = frame.with_columns(members=pl.Series(_format_member_lists(H), dtype=pl.String))
    equals_header = pl.all_horizontal(pl.col(name).cast(pl.String) == name for name in frame.columns[:2])
    if is_text and frame.width == 2 and frame.select(equals_header.any()).item():
        raise InputError(f"A row would read as the header, {frame.columns}. Rename it, or write .hif.json.")
    write_bytes(path, encode_table(frame, format))


def _format_member_lists(H: Hypergraph) -> list[str]:
    """Return each edge joined by semicolons or, if that would be ambiguous, as JSON."""
    if H.sizes.all() and not any(re.search(r"[;|,\[{(\s]", str(node_id)) for node_id in H.node_ids.tolist()):
        return [";".join(map(str, members)) for members in H.to_edges()]
    return [encode_json(members).decode() for members in H.to_edges()]
