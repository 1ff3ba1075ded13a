"""The choice of a format from a file's suffix and content."""

import re
from pathlib import Path

from hedgerow.core.errors import InputError, check_choice, listing
from hedgerow.io import signatures
from hedgerow.io.registry import FORMATS, WRITABLE_FORMATS
from hedgerow.io.source import PathLike, Source, get_suffix
from hedgerow.io.tabular.detection import READ_ONLY_SUFFIXES, TABLE_FORMATS, find_parquet_parts, is_json_lines
lazy from hedgerow.io import json_codec
lazy from hedgerow.io.formats import benson, xgi

_DECISIVE = (*TABLE_FORMATS, "gaf", "bibliography")
"""The formats whose signature overrides any suffix."""


def get_format_by_suffix(path: PathLike) -> str | None:
    """Return the format that the suffix of `path` implies, or None."""
    signatures.check_not_pickle_path(path)
    suffix = get_suffix(path)
    return next((name for name, entry in FORMATS.items() if suffix in entry.suffixes), None)


def _detect_format_by_content(source: Source) -> str | None:
    signatures.check_not_pickle(source)
    return next((name for name, entry in FORMATS.items() if entry.detector and entry.detector(source)), None)


def detect_format(source: Source) -> str:
    """Return the format of a hypergraph file. Content overrides a generic suffix."""
    if find_parquet_parts(source.path):
        return "parquet"
    if source.path != "-" and source.name and benson.is_dataset_path(Path(source.path)):
        return "benson"
    by_suffix = get_format_by_suffix(source.path) or "lines"
    by_content = _detect_format_by_content(source)
    name = by_content if by_content and (by_suffix == "lines" or by_content in _DECISIVE) else by_suffix
    if name == "hif" or (name == "jsonl" and re.match(rb"\s*\[\s*\{", source.utf8)):
        return _detect_json_format(source)
    return name


def _detect_json_format(source: Source) -> str:
    """Return ``"hif"``, ``"xgi"``, ``"hgx"``, ``"jsonl"``, or ``"json"`` for an array of records."""
    data = source.utf8
    if ".hif" in [suffix.lower() for suffix in Path(source.name).suffixes[-3:]]:
        return "hif"
    if is_json_lines(data):
        return "jsonl"
    if re.match(rb"\s*\[", data):
        return "hgx" if b'"hypergraph_type"' in data else "json"
    if re.search(rb'"edge-dict"\s*:', data):
        return "xgi"
    if b'"relative-path"' in data and b'"incidences"' not in data:
        datasets = json_codec.decode_document(data, xgi.DatasetCollection).datasets.values()
        paths = listing(dataset.get("relative-path") for dataset in datasets)
        raise InputError(f"This is a collection. Read one of its files: {paths}.")
    return "hif"


def detect_graph_format(source: Source) -> str | None:
    """Return the format that the suffix implies or, if that is generic, the one that the content does."""
    by_suffix = get_format_by_suffix(source.path)
    return _detect_format_by_content(source) if by_suffix in (None, "lines") else by_suffix


def resolve_output_format(path: PathLike, format: str | None = None) -> str:
    """Return the format that `hedgerow.write` would use, or raise `InputError`."""
    signatures.check_not_pickle_path(path)
    if format is not None:
        check_choice("format", format, WRITABLE_FORMATS)
        return format
    name = "lines" if path == "-" else get_format_by_suffix(path)
    if name is None or name not in WRITABLE_FORMATS or get_suffix(path) in (*READ_ONLY_SUFFIXES, ".npy"):
        suffixes = ", ".join(
            entry.suffixes[0] for entry in FORMATS.values() if entry.writer and entry.suffixes
        )
        raise InputError(f"The name does not say a format that can be written. End it in one of: {suffixes}.")
    return name
