"""Edge lists: tables with one row for each link of an ordinary graph."""

import re
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from hedgerow.core.array_types import Array
from hedgerow.core.errors import InputError, listing
from hedgerow.core.ids import find_colliding_ids
from hedgerow.core.messages import Argument, Message
from hedgerow.io.graph import EdgeList
from hedgerow.io.size_limits import check_declared_count
from hedgerow.io.source import Source
from hedgerow.io.tabular.column_names import EDGE_NAMES, TIME_NAMES, match_columns, normalize_column_name
from hedgerow.io.tabular.column_parsing import factorize_column, is_missing, parse_numbers
from hedgerow.io.tabular.conversion import convert_frame
from hedgerow.io.tabular.detection import detect_table_format
from hedgerow.io.tabular.options import ReadOptions
from hedgerow.io.tabular.reader import load_table
from hedgerow.io.tabular.table import Table

_SOURCE_NAMES = ("source src from fromnode sender origin",)
_TARGET_NAMES = ("target dst dest destination to tonode receiver recipient",)
_WEIGHT_NAMES = (
    "weight weights",
    "count counts cooccurrence cooccurrences frequency freq times",
    "value w n",
)
_COMMENT_LINE = re.compile(rb"(?m)^(?:#+|%+)(?: [^\r\n]*|(?=\r?$))")
_NETWORKX_ATTRIBUTES = re.compile(rb"(?m)([ \t,])\{(?:[^{}\n]*?'weight': ([^\s,}]+))?[^{}\n]*\}(?=\r?$)")
_NODE_COUNT_COMMENT = re.compile(rb"(?im)^[#%] *nodes:? +(\d{1,18}) +edges\b")
_NODE_COUNT_SEARCH_BYTES = 2000
_HEADER_SAMPLE_ROWS = 50
_NUMERIC_SAMPLE_ROWS = 1000

_YEAR_RANGE = (1800, 2100)
_MIN_TIMESTAMP = 10**7
"""Lower bound of a date written as YYYYMMDD, and of a Unix time after April 1970."""


@dataclass(frozen=True)
class LinkColumns:
    """The columns of an edge list, by name or by number from 1. None is inferred."""

    source: str | None = None
    target: str | None = None
    weight: str | None = None


def read_edge_list(
    file: Source, columns: LinkColumns, options: ReadOptions, *, format: str | None, header: bool | None
) -> EdgeList:
    """Read an edge list in any table format. `options` gives the delimiter, the sheet and the decimal mark."""
    format = detect_table_format(file, format)
    expected_names = [
        name for name in (columns.source, columns.target, columns.weight) if name and not name.isdigit()
    ]
    declared_node_count = 0
    if format in ("csv", "tsv"):
        if match := _NODE_COUNT_COMMENT.search(file.utf8[:_NODE_COUNT_SEARCH_BYTES]):
            declared_node_count = int(match[1])
            check_declared_count("nodes", declared_node_count, len(file.data))
        file = Source(file.path, content=_strip_annotations(file.utf8))
    table = load_table(file, format, options, expected_names)
    if format == "csv" and options.sep is None and table.frame.width == 1:
        table = load_table(file, format, ReadOptions(sep=" "), expected_names)
    if not table.is_text:
        header = True
    elif header is None:
        header = bool(expected_names) or _has_header(table.frame)
    if header and table.is_text:
        table = table.with_header()
    edge_list = _convert_table(table, columns, has_header=header, decimal=options.decimal)
    return replace(edge_list, node_ids=_add_declared_nodes(edge_list.node_ids, declared_node_count))


def convert_edge_frame(frame: Any, weight: str | None) -> EdgeList:
    """Return the edge list in a pandas, Polars or Arrow frame."""
    return _convert_table(
        Table(convert_frame(frame)), LinkColumns(weight=weight), has_header=True, decimal=None
    )


def _strip_annotations(text: bytes) -> bytes:
    """Blank the comment lines, and reduce each attribute dictionary that NetworkX writes to its weight."""
    if b"#" in text or b"%" in text:
        text = _COMMENT_LINE.sub(b"", text)
    return (
        _NETWORKX_ATTRIBUTES.sub(lambda match: match[1] + (match[2] or b"1"), text) if b"{" in text else text
    )


def _has_header(frame: pl.DataFrame) -> bool:
    """Return whether the first row has text above numbers, or has typical column names and no node id."""
    body = frame[1:]
    is_number = frame.head(_HEADER_SAMPLE_ROWS).select(
        pl.all().str.contains(r"^[-+]?[\d.,]+(?:[eE][-+]?\d+)?$")
    )
    if any(column[0] is False and column[1:].any() and column[1:].all() for column in is_number):
        return True
    names = [name for name in frame.row(0) if name]
    if any(is_number.row(0)) or any(column.is_in(names).any() for column in body[:, :2]):
        return False
    stems = [re.sub(r"[12ab]$", "", normalize_column_name(name)) for name in names]
    has_common_stem = len(stems) > 1 and stems[0] == stems[1] != ""
    return bool(
        match_columns(names, _SOURCE_NAMES + _TARGET_NAMES + _WEIGHT_NAMES[:2])
        or stems[:2] in (["u", "v"], ["i", "j"])
        or (has_common_stem and not body[:, 0].str.to_lowercase().str.starts_with(stems[0]).any())
    )


def _resolve_column(table: Table, name: str | None, role: tuple[str, ...]) -> str | None:
    names = table.frame.columns
    if name is None:
        return next(iter(match_columns(names, role)), None)
    if name not in names and name.isdigit() and 1 <= int(name) <= len(names):
        return names[int(name) - 1]
    return table.get_column(name).name


def _infer_columns(
    table: Table, columns: LinkColumns, has_header: bool
) -> tuple[str, str, str | None, list[str]]:
    """Return the source and target columns, the weight column if it is named as one, and the other columns."""
    source = _resolve_column(table, columns.source, _SOURCE_NAMES)
    target = _resolve_column(table, columns.target, _TARGET_NAMES)
    weight = _resolve_column(table, columns.weight, _WEIGHT_NAMES)
    unused = [name for name in table.frame.columns if name not in (source, target, weight)]
    if has_header and len(unused) > 2 and unused[0] == "column_1":
        unused.pop(0)  # The unnamed index that pandas and R write.
    if len(unused) < [source, target].count(None):
        raise InputError(
            t"A list of pairs has two columns of names, but this has one. "
            t"Name the separator with {Argument('sep')}."
        )
    source = source or unused.pop(0)
    target = target or unused.pop(0)
    if columns == LinkColumns() and not has_header and _has_more_members(table.frame, unused):
        raise InputError(
            t"The rows have {table.frame.width} cells and no header. If they are pairs, name the columns "
            t"by number, as in "
            t"{Argument('source', '1')} {Argument('target', '2')} {Argument('weight', '3')}. "
            t"If each row is a group already, there is nothing to reconstruct."
        )
    return source, target, weight, unused


def _has_more_members(frame: pl.DataFrame, unused: list[str]) -> bool:
    """Return whether the columns after the first two suggest one hyperedge per line."""
    if not unused:
        return False
    third_column = frame[unused[0]]
    if _is_mostly_numeric(third_column):
        return len(unused) > 1
    return any(column.is_in(third_column.drop_nulls().implode()).any() for column in frame[:, :2])


def _is_mostly_numeric(column: pl.Series) -> bool:
    """Return whether most cells are numbers. A stray cell then raises, instead of disqualifying the column."""
    sample = column.drop_nulls().head(_NUMERIC_SAMPLE_ROWS)
    try:
        return bool(2 * sample.cast(pl.String).str.contains(r"^[-+]?\d[\d.,eE+ -]*$").sum() > len(sample))
    except pl.exceptions.PolarsError:
        return False


def _resembles_times(column: pl.Series) -> bool:
    """Return whether all numbers are calendar years, or all are timestamps."""
    values = column.cast(pl.Float64, strict=False).drop_nulls()
    return len(values) > 0 and (values.is_between(*_YEAR_RANGE).all() or (values >= _MIN_TIMESTAMP).all())


def _convert_table(table: Table, columns: LinkColumns, *, has_header: bool, decimal: str | None) -> EdgeList:
    source, target, weight, unused = _infer_columns(table, columns, has_header)
    if weight is None and len(unused) == 1 and columns == LinkColumns():
        candidate = table.frame[unused[0]]
        if not match_columns(unused, TIME_NAMES + EDGE_NAMES) and _is_mostly_numeric(candidate):
            if _resembles_times(candidate):
                number = table.frame.columns.index(candidate.name) + 1
                hint = t"If they are counts, add {Argument('weight', str(number))}."
                table = table.add_notes(
                    Message(t"Column {number} looks like years or times, and was not used. {hint}")
                )
            else:
                weight = candidate.name
    table = table.drop_total_rows([source, target])
    notes = [*table.notes, *_describe_columns(table.frame.columns, source, target, weight, has_header)]
    sources = table.frame[source]
    targets = table.frame[target]
    table.raise_for_invalid_rows(
        is_missing(sources), sources, "should name a node. Fill it in, or remove the row."
    )
    if sources.dtype != targets.dtype and not (sources.dtype.is_numeric() and targets.dtype.is_numeric()):
        sources = sources.cast(pl.String)
        targets = targets.cast(pl.String)
    is_link = ~is_missing(targets)
    all_ids = pl.concat(
        [sources.to_frame("id"), targets.filter(is_link).to_frame("id")], how="vertical_relaxed"
    )
    codes, node_ids = factorize_column(all_ids.to_series(), is_text=table.is_text)
    if collisions := find_colliding_ids(node_ids):
        notes.append(f"Names that differ only in case or spacing were kept apart: {listing(collisions, 3)}.")
    if not is_link.all():
        notes.append(f"Rows with one name, read as nodes: {(~is_link).sum():,}.")
    weights = (
        None if weight is None else parse_numbers(table, table.frame[weight], decimal)[is_link.to_numpy()]
    )
    endpoints = np.column_stack([codes[: len(sources)][is_link.to_numpy()], codes[len(sources) :]])
    return EdgeList(node_ids, endpoints, weights, tuple(notes))


def _describe_columns(
    names: list[str], source: str, target: str, weight: str | None, has_header: bool
) -> list[str]:
    notes = []
    if has_header:
        weight_clause = f", and weights from {weight!r}" if weight else ""
        notes.append(f"Read pairs from {source!r} and {target!r}{weight_clause}.")
    elif weight:
        notes.append(f"Read column {names.index(weight) + 1} as weights.")
    if unused := [name for name in names if name not in (source, target, weight)]:
        notes.append(f"Columns not used: {listing(unused)}.")
    return notes


def _add_declared_nodes(node_ids: Array, declared_count: int) -> Array:
    """Append the unused ids of a graph that declares `declared_count` nodes, numbered from 0 or from 1."""
    if node_ids.dtype == object or len(node_ids) >= declared_count:
        return node_ids
    first_id = 1 if node_ids.max(initial=0) == declared_count else 0
    unused_ids = np.setdiff1d(np.arange(first_id, first_id + declared_count), node_ids)
    return (
        np.concatenate([node_ids, unused_ids])
        if len(node_ids) + len(unused_ids) == declared_count
        else node_ids
    )
