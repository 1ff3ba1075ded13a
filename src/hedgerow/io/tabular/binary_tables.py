"""Tables of 0 and 1: an incidence matrix with a row for each node, or a one-hot table with a row for each edge."""

from dataclasses import replace

import numpy as np
import polars as pl

from hedgerow.core.array_types import Array, FloatArray
from hedgerow.core.errors import InputError
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.ids import parse_ids
from hedgerow.core.messages import Argument
from hedgerow.core.numerics.arrays import build_indptr
from hedgerow.io.tabular.column_parsing import factorize_column, is_missing, parse_finite_numbers
from hedgerow.io.tabular.header_detection import BINARY_MARKS
from hedgerow.io.tabular.readings import ORIENTATION_NOTE
from hedgerow.io.tabular.table import Table

_PRECHECK_ROWS = 20


def _normalize_marks(column: pl.Series) -> pl.Series:
    return column.str.to_lowercase().replace(dict(BINARY_MARKS)) if column.dtype == pl.String else column


def is_binary_column(column: pl.Series) -> bool:
    """Return whether all values of `column` are 0, 1 or marks for them, such as ``x`` and ``False``."""
    if not (column.dtype.is_numeric() or column.dtype in (pl.String, pl.Boolean, pl.Null)):
        return False
    return all(
        cells.unique().cast(pl.String).str.to_lowercase().is_in(list(BINARY_MARKS)).all()
        for cells in (column.head(_PRECHECK_ROWS), column)
    )


def build_matrix_hypergraph(table: Table, columns: list[pl.Series], decimal: str | None) -> Hypergraph:
    """Return the hypergraph with a node for each row of `table` and an edge for each of `columns`."""
    members = []
    weights = []
    for column in columns:
        values = _parse_entries(table, column, decimal)
        members.append(np.flatnonzero(np.nan_to_num(values)))
        weights.append(values[members[-1]])
    incidence_weights = np.concatenate([np.empty(0), *weights])
    return Hypergraph(
        build_indptr(np.array(list(map(len, members)), dtype=np.int64)),
        np.concatenate([np.empty(0, np.int64), *members]),
        np.arange(table.frame.height),
        parse_ids([column.name for column in columns]),
        incidence_weights=incidence_weights if (incidence_weights != 1).any() else None,
    )


def _parse_entries(table: Table, column: pl.Series, decimal: str | None) -> FloatArray:
    is_plain = column.dtype != pl.String or column.cast(pl.Float64, strict=False).count() == column.count()
    return parse_finite_numbers(table, column if is_plain else _normalize_marks(column), decimal)


def add_matrix_header(cells: Table) -> Table:
    """Return the table with its first row as the column names or, if that is all 0 and 1, with names from 0."""
    if not cells.is_text:
        return cells
    if all(cell in ("0", "1") for cell in cells.frame.row(0)):
        table = cells.with_column_names(map(str, range(cells.frame.width)))
        return replace(table, frame=table.frame.with_row_index("node").cast(pl.String))
    return cells.with_header()


def convert_matrix(table: Table, decimal: str | None) -> Hypergraph:
    """Return the hypergraph of an incidence matrix. Values other than 0 and 1 are incidence weights."""
    if table.is_text and _ends_with_column_sums(table.frame):
        table = table.drop_total_rows()
    columns = table.frame.get_columns()
    node_ids: Array = np.arange(table.frame.height)
    text_columns = [
        column
        for column in columns
        if column.dtype == pl.String and not is_binary_column(column) and column.str.contains(r"^\p{L}").all()
    ]
    if len(text_columns) == 1:
        columns.sort(key=lambda column: column is not text_columns[0])
    if _is_id_column(columns[0]):
        node_ids = _parse_node_ids(table, columns.pop(0))
    H = build_matrix_hypergraph(table, columns, decimal)
    return H.replace(node_ids=node_ids, notes=(*table.notes, ORIENTATION_NOTE))


def _ends_with_column_sums(frame: pl.DataFrame) -> bool:
    values = frame[:, 1:].select(pl.all().cast(pl.Float64, strict=False).fill_null(0))
    return values.height > 2 and values[:-1].sum().equals(values[-1:])


def _is_id_column(column: pl.Series) -> bool:
    """Return whether the first column holds node ids: its values are unique, or are not all 0 or 1."""
    if column.dtype.is_nested() or column.dtype == pl.Object:
        hint = t"Read it with {Argument('members')}, without {Argument('format', 'matrix')}."
        raise InputError(t"Column {column.name!r} holds lists. {hint}")
    is_binary = is_binary_column(column)
    return not is_binary or (column.n_unique() == len(column) and not column.has_nulls())


def _parse_node_ids(table: Table, column: pl.Series) -> Array:
    table.raise_for_invalid_rows(is_missing(column), column, "should name a node. Fill it in.")
    codes, node_ids = factorize_column(column, is_text=table.is_text)
    table.raise_for_invalid_rows(
        pl.Series(codes != np.arange(len(codes))), column, "names two rows. Merge them."
    )
    return node_ids
