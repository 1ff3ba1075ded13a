"""The table writer."""

import io
from collections.abc import Iterator
from typing import Any

import polars as pl

from hedgerow.io.atomic_write import write_bytes
from hedgerow.io.json_codec import encode_json
from hedgerow.io.source import PathLike
from hedgerow.io.tabular.conversion import convert_frame
from hedgerow.io.tabular.detection import resolve_table_output_format
from hedgerow.io.tabular.excel import encode_workbook
from hedgerow.io.tabular.formula_escaping import escape_formulas

_BATCH_ROWS = 2**16


def write_table(frame: Any, path: PathLike) -> None:
    """Write a frame atomically.

    In CSV and TSV, text that a spreadsheet would evaluate is prefixed with an apostrophe, which `read_table` removes.

    Parameters
    ----------
    frame : pandas, Polars or Arrow frame
        The table.
    path : str or os.PathLike
        The file, whose suffixes select CSV, TSV, Parquet, Excel, JSON or JSON Lines and the compression, or ``"-"``
        for CSV on standard output.

    Raises
    ------
    InputError
        If the suffix names no table format, or the file cannot be written.
    """
    write_bytes(path, encode_table(convert_frame(frame), resolve_table_output_format(path)))


def to_csv(frame: Any) -> str:
    r"""Return the text that `write_table` writes to a CSV file.

    Parameters
    ----------
    frame : pandas, Polars or Arrow frame
        The table.

    Returns
    -------
    str

    Examples
    --------
    >>> to_csv(pl.DataFrame({"node": ["=1+1", "@alice"]}))
    "node\n'=1+1\n@alice\n"
    """
    return b"".join(encode_table(convert_frame(frame), "csv")).decode()


def encode_table(frame: pl.DataFrame, format: str) -> Iterator[bytes]:
    """Yield the bytes of `frame` in a table format."""
    match format:
        case "parquet":
            buffer = io.BytesIO()
            _serialize_objects(frame, keep_nested=True).write_parquet(buffer)
            yield buffer.getvalue()
        case "excel":
            yield encode_workbook(_serialize_objects(frame))
        case "json":
            yield encode_json(frame.to_dicts()) + b"\n"
        case "jsonl":
            for batch in frame.iter_slices(_BATCH_ROWS):
                yield b"".join(encode_json(row) + b"\n" for row in batch.iter_rows(named=True))
        case _:
            sep = "\t" if format == "tsv" else ","
            header = pl.DataFrame([frame.columns], orient="row")
            for batch in (header, *_serialize_objects(frame).iter_slices(_BATCH_ROWS)):
                escaped = batch.with_columns(
                    escape_formulas(pl.col(pl.String)), pl.col(pl.Float32, pl.Float64).fill_nan(None)
                )
                yield escaped.write_csv(
                    include_header=False, separator=sep, datetime_format="%Y-%m-%dT%H:%M:%S%.f"
                ).encode()


def _serialize_objects(frame: pl.DataFrame, *, keep_nested: bool = False) -> pl.DataFrame:
    """Return `frame` with object columns and, unless `keep_nested`, nested columns as JSON strings."""

    def serialize_value(value: Any) -> str | None:
        return value if value is None or isinstance(value, str) else encode_json(value).decode()

    return frame.with_columns(
        pl.Series(column.name, map(serialize_value, column.to_list()), dtype=pl.String)
        for column in frame
        if column.dtype == pl.Object or (column.dtype.is_nested() and not keep_nested)
    )
