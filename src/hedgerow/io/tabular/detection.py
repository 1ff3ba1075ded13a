"""The choice of a format for a file that must be a table."""

import re
from pathlib import Path

from hedgerow.core.errors import InputError, check_choice
from hedgerow.io import signatures
from hedgerow.io.source import PathLike, Source, get_suffix
lazy from hedgerow.io import json_codec

TABLE_SUFFIXES = frozendict(
    csv=(".csv",),
    tsv=(".tsv", ".tab"),
    parquet=(".parquet", ".pq"),
    arrow=(".arrow", ".feather", ".ipc", ".arrows"),
    excel=(".xlsx", ".xlsm", ".xls", ".ods"),
    jsonl=(".jsonl", ".ndjson"),
)
TABLE_FORMATS = tuple(TABLE_SUFFIXES)
READ_ONLY_SUFFIXES = (".xlsm", ".xls", ".ods", *TABLE_SUFFIXES["arrow"])

_JSON_LINES_SAMPLE_BYTES = 2**20
"""Length of the prefix in which a second JSON value must start."""


def get_table_format_by_suffix(path: PathLike) -> str | None:
    """Return the table format that the suffix of `path` implies, or None."""
    suffix = get_suffix(path)
    return next((name for name, suffixes in TABLE_SUFFIXES.items() if suffix in suffixes), None)


def find_parquet_parts(path: PathLike) -> list[Path]:
    """Return the Parquet files at any depth of the directory `path`, without hidden and temporary ones."""
    files = sorted(Path(path).rglob("*.parquet")) if path not in ("-", "") else []
    return [
        file
        for file in files
        if file.is_file() and not any(name.startswith((".", "_")) for name in file.relative_to(path).parts)
    ]


def detect_table_format(source: Source, format: str | None = None) -> str:
    """Return `format` if given, else a member of `TABLE_FORMATS`, or ``"json"`` for an array of records."""
    if format is not None:
        check_choice("format", format, TABLE_FORMATS)
        return format
    if find_parquet_parts(source.path):
        return "parquet"
    signatures.check_not_pickle(source)
    if signatures.is_parquet(source):
        return "parquet"
    if signatures.is_arrow(source):
        return "arrow"
    if signatures.is_workbook(source):
        return "excel"
    if by_suffix := get_table_format_by_suffix(source.path):
        return by_suffix
    if source.suffix in (".json", ".hif") or signatures.is_json(source):
        return "json" if re.match(rb"\s*\[", source.utf8) and not is_json_lines(source.utf8) else "jsonl"
    return "csv"


def is_json_lines(data: bytes) -> bool:
    """Return whether the text starts with an array of ids, or has a complete JSON value on its first line and more."""
    if re.match(rb'\s*\[\s*["\d]', data):
        return True
    if not re.search(rb"[\]}]\s*\n\s*[\[{]", data[:_JSON_LINES_SAMPLE_BYTES]):
        return False
    try:
        json_codec.decode_document(data.lstrip().partition(b"\n")[0])
    except InputError:
        return False
    return True


def resolve_table_output_format(path: PathLike) -> str:
    """Return the format that `write_table` would use, or raise `InputError`."""
    signatures.check_not_pickle_path(path)
    suffix = get_suffix(path)
    name = {"": "csv", ".txt": "tsv", ".json": "json"}.get(suffix) or get_table_format_by_suffix(path)
    if name is None or suffix in READ_ONLY_SUFFIXES:
        raise InputError(
            f"Cannot write a table as {path}. End the name in .csv, .tsv, .parquet, .xlsx or .jsonl."
        )
    return name
