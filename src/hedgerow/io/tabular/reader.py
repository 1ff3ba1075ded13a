"""The table reader, which serves hypergraphs, labels, features, corpora and edge lists."""

import io
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import polars as pl

from hedgerow.core.errors import InputError
from hedgerow.core.messages import Message
from hedgerow.core.runtime.progress import logger
from hedgerow.io import json_codec
from hedgerow.io.parse_errors import translate_parse_errors
from hedgerow.io.parts import open_single_part
from hedgerow.io.size_limits import MARKUP_BYTES_PER_CELL, check_cell_count
from hedgerow.io.source import PathLike, Source, normalize_newlines
from hedgerow.io.tabular import delimited, excel
from hedgerow.io.tabular.conversion import build_series, convert_frame
from hedgerow.io.tabular.detection import detect_table_format, find_parquet_parts
from hedgerow.io.tabular.dialect import detect_dialect, get_forced_delimiter
from hedgerow.io.tabular.options import ReadOptions
from hedgerow.io.tabular.table import Table


def read_table(
    source: PathLike,
    *,
    columns: Collection[str] = (),
    header: bool = True,
    format: str | None = None,
    sep: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    keep_empty: bool = False,
) -> pl.DataFrame:
    """Read delimited text, Excel, Parquet or JSON Lines as a frame. A title above the header is skipped.

    Parameters
    ----------
    source : str or os.PathLike
        The file, which may be compressed, or ``"-"`` for standard input.
    columns : collection of str, optional
        Required columns. Case, whitespace and punctuation need not match; they are returned under these names.
    header : bool, default=True
        Whether the first row of a text or Excel file holds the column names.
    format : {"csv", "tsv", "parquet", "arrow", "excel", "jsonl"}, optional
        Default: detected from the suffix and the content.
    sep, encoding, sheet : str, optional
        As for `hedgerow.read`.
    keep_empty : bool, default=False
        Whether to keep rows of empty cells, for a table whose rows are identified by position.

    Returns
    -------
    polars.DataFrame
        The cells of text and Excel files are strings, so ``007`` and ``NA`` are preserved. An empty cell is null.

    Raises
    ------
    InputError
        If the file is missing or malformed, or lacks one of `columns`.
    """
    with open_table(
        source,
        columns=columns,
        header=header,
        format=format,
        sep=sep,
        encoding=encoding,
        sheet=sheet,
        keep_empty=keep_empty,
    ) as table:
        return table.frame.rename({table.get_column(name).name: name for name in columns})


@contextmanager
def open_table(
    source: PathLike,
    *,
    columns: Collection[str] = (),
    header: bool = True,
    format: str | None = None,
    sep: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    keep_empty: bool = False,
) -> Iterator[Table]:
    """Read a table as `read_table` does, in a context that adds the file's path to errors.

    Parameters
    ----------
    source, columns, header, format, sep, encoding, sheet, keep_empty
        As for `read_table`. With ``header=False``, ``table.with_header()`` promotes the first row later.

    Yields
    ------
    Table
        Its ``frame`` holds the cells, and its errors name the line of a row.

    Raises
    ------
    InputError
        If the file is missing or malformed.
    """
    file = open_single_part(source, encoding)
    with file.attach_path_to_errors():
        options = ReadOptions(sep=sep, sheet=sheet)
        table = load_table(file, detect_table_format(file, format), options, columns, keep_empty=keep_empty)
        if header and table.is_text:
            table = table.with_header()
        for note in table.notes:
            logger.info(Message(t"{file.name}: {note}"))
        yield table


def load_table(
    source: Source,
    format: str,
    options: ReadOptions,
    expected_names: Collection[str],
    *,
    keep_empty: bool = False,
) -> Table:
    """Return the cells of `source`. In an untyped format, the header is still the first row."""
    match format:
        case "excel":
            return excel.load_table(source, options.sheet, expected_names, keep_empty=keep_empty)
        case "parquet":
            return _load_parquet(source)
        case "arrow":
            return _load_arrow(source)
        case "jsonl" | "json":
            return _load_json_records(source, is_json_lines=format == "jsonl")
    text = detect_dialect(source, options.sep or get_forced_delimiter(source, format), expected_names)
    return delimited.load_table(text, expected_names, keep_empty=keep_empty)


def _load_parquet(source: Source) -> Table:
    with translate_parse_errors("Parquet file", pl.exceptions.PolarsError, OSError, ValueError):
        if parts := find_parquet_parts(source.path):
            scan = pl.scan_parquet([part.absolute() for part in parts], glob=False, hive_partitioning=True)
            file_bytes = sum(part.stat().st_size for part in parts)
        else:
            scan = pl.scan_parquet(io.BytesIO(source.data))
            file_bytes = len(source.data)
        return _collect_scan(scan, file_bytes)


def _load_arrow(source: Source) -> Table:
    with translate_parse_errors("Arrow file", pl.exceptions.PolarsError, OSError, ValueError):
        stream = io.BytesIO(source.data)
        scan = pl.scan_ipc(stream) if source.data.startswith(b"ARROW1") else pl.read_ipc_stream(stream).lazy()
        return _collect_scan(scan, len(source.data))


def _collect_scan(scan: pl.LazyFrame, file_bytes: int) -> Table:
    row_count = scan.select(pl.len()).collect().item()
    check_cell_count(row_count * len(scan.collect_schema()), file_bytes)
    return Table(convert_frame(scan.collect()), get_record_number=lambda index: index + 1)


def _load_json_records(source: Source, *, is_json_lines: bool) -> Table:
    data = source.utf8
    json_codec.validate_nesting_depth(data)
    if is_json_lines:
        lines = [
            (number, line)
            for number, line in enumerate(normalize_newlines(data).split(b"\n"), 1)
            if line.strip()
        ]
        records = [json_codec.decode_json(line, first_line=number) for number, line in lines]
        table = Table(pl.DataFrame(), record_unit="line", get_record_number=lambda index: lines[index][0])
    else:
        records = json_codec.decode_json(data, list[Any])
        table = Table(pl.DataFrame(), get_record_number=lambda index: index + 1)
    for index, record in enumerate(records):
        if isinstance(record, list):
            records[index] = {"members": record}
        elif not isinstance(record, dict):
            raise table.make_row_error(index, "Each record must be an object, or a list of members.")
    names = dict.fromkeys(name for record in records for name in record)
    if not names:
        raise InputError("The file holds no records. Check that it was saved completely.")
    check_cell_count(len(names) * len(records), len(data) // MARKUP_BYTES_PER_CELL)
    columns = [build_series(name, [record.get(name) for record in records]) for name in names]
    return replace(table, frame=pl.DataFrame(columns))
