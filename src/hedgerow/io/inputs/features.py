"""Tables and matrices of node features."""

from collections.abc import Collection

import numpy as np
import polars as pl
lazy from scipy import sparse

from hedgerow.core.array_types import Array, IntArray, SparseArray
from hedgerow.core.errors import InputError, counted, listing
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.runtime.progress import logger
from hedgerow.io.formats.matrices import load_matrix
from hedgerow.io.inputs.node_tables import match_nodes, strip_header_and_totals
from hedgerow.io.source import PathLike, Source
from hedgerow.io.tabular.column_names import is_identifying_name, match_columns
from hedgerow.io.tabular.column_parsing import factorize_column, is_missing, parse_numbers, try_parse_numbers
from hedgerow.io.tabular.reader import open_table
from hedgerow.io.tabular.table import Table

_MAX_DENSE_CATEGORIES = 256
_MIN_NUMERIC_FRACTION = 0.75
"""In a column with at least this fraction of numbers, the other cells are errors and not categories."""

_MAX_INT64_DIGITS = 18


def read_features(
    path: PathLike,
    H: Hypergraph,
    *,
    decimal: str | None = None,
    columns: Collection[str] = (),
    format: str | None = None,
    sep: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    keep_empty: bool = False,
) -> Array | SparseArray:
    """Read node features from a table or a matrix.

    In a table, the first column is the node, and a column of text is one-hot encoded. In a ``.npy``, ``.npz`` or
    ``.mtx`` matrix, row ``i`` belongs to the node with id ``i``. A missing number is imputed by its column's mean,
    and a missing category is all zeros.

    Parameters
    ----------
    path : str or os.PathLike
        The file.
    H : Hypergraph
        The hypergraph whose nodes are described.
    decimal : {".", ","}, optional
        The decimal mark. Default: detected.
    columns, format, sep, encoding, sheet, keep_empty
        As for `open_table`.

    Returns
    -------
    ndarray or scipy.sparse.csr_array of shape (n_nodes, n_features)
        Sparse if the file is, or if a column has more than 256 categories.

    Raises
    ------
    InputError
        If a node is unknown or has two rows, or a value is infinite.
    """
    source = Source(path)
    if source.suffix in (".npy", ".npz", ".mtx"):
        with source.attach_path_to_errors():
            return _select_rows_by_id(load_matrix(source), H)
    with open_table(
        path,
        columns=columns,
        header=False,
        format=format,
        sep=sep,
        encoding=encoding,
        sheet=sheet,
        keep_empty=keep_empty,
    ) as table:
        table = strip_header_and_totals(table, H)
        node_column = table.frame[(match_columns(table.frame.columns, ["node"]) or table.frame.columns)[0]]
        # A result of embed ends with the id and name columns of the data, which are not features.
        id_names = {node_column.name, *filter(is_identifying_name, H.node_attrs)}
        feature_columns = [column for column in table.frame if column.name not in id_names]
        if table.frame.is_empty():
            raise InputError("The table has a header but no rows. Check that it was saved completely.")
        if not feature_columns:
            raise InputError("Features need a column beside the node's. Separate them with commas or tabs.")
        node_indices = match_nodes(table, node_column, H)
        table.raise_for_invalid_rows(
            ~pl.Series(node_indices).is_first_distinct(), node_column, "has two rows. Keep one."
        )
        if absent_count := H.n_nodes - len(node_indices):
            logger.warning(
                "%s has no row for %s; their features count as missing.",
                source.name,
                counted(absent_count, "node"),
            )
        blocks = [
            _encode_column(table, column, node_indices, H.n_nodes, decimal) for column in feature_columns
        ]
    if all(isinstance(block, np.ndarray) for block in blocks):
        return np.hstack(blocks)
    return sparse.hstack([sparse.csr_array(block) for block in blocks], format="csr")


def _encode_column(
    table: Table, column: pl.Series, node_indices: IntArray, node_count: int, decimal: str | None
) -> Array | SparseArray:
    def impute_mean(cells: pl.Series, values: Array) -> Array:
        table.raise_for_invalid_rows(pl.Series(np.isinf(values)), cells, "is infinite. Correct or empty it.")
        is_present = ~np.isnan(values)
        block = np.full((node_count, 1), values[is_present].mean() if is_present.any() else 0.0)
        block[node_indices[is_present], 0] = values[is_present]
        return block

    if isinstance(column.dtype, pl.List | pl.Array):
        blocks = [impute_mean(cells, parse_numbers(table, cells)) for cells in _split_vectors(table, column)]
        return np.hstack([np.empty((node_count, 0)), *blocks])
    if (values := try_parse_numbers(table, column, decimal)) is not None:
        return impute_mean(column, values)
    numeric_count = column.cast(pl.Float64, strict=False).count() if column.dtype == pl.String else 0
    if numeric_count and numeric_count >= _MIN_NUMERIC_FRACTION * column.count():
        return impute_mean(column, parse_numbers(table, column, decimal))
    return _encode_one_hot(column, node_indices, node_count)


def _split_vectors(table: Table, column: pl.Series) -> list[pl.Series]:
    """Return one column for each component of a column of equally long lists."""
    vectors = column.arr.to_list() if isinstance(column.dtype, pl.Array) else column
    lengths = vectors.list.len()
    width = max(lengths.drop_nulls(), default=0)
    table.raise_for_invalid_rows(lengths != width, column, "is too short a list.")
    return [vectors.list.get(index, null_on_oob=True) for index in range(width)]


def _encode_one_hot(column: pl.Series, node_indices: IntArray, node_count: int) -> Array | SparseArray:
    is_present = ~is_missing(column)
    codes, categories = factorize_column(column.filter(is_present), is_text=False)
    logger.info(
        "The feature %r is text: one column for each of its %s.",
        column.name,
        counted(len(categories), "value"),
    )
    rows = node_indices[is_present.to_numpy()]
    block = sparse.csr_array((np.ones(len(codes)), (rows, codes)), shape=(node_count, len(categories)))
    return block.toarray() if len(categories) <= _MAX_DENSE_CATEGORIES else block


def _select_rows_by_id(matrix: Array | SparseArray, H: Hypergraph) -> Array | SparseArray:
    node_ids = H.node_ids.tolist()
    rows = [
        int(name) if name.isdecimal() and len(name) <= _MAX_INT64_DIGITS else -1
        for name in map(str, node_ids)
    ]
    if unmatched_ids := [
        node_id for node_id, row in zip(node_ids, rows, strict=True) if not 0 <= row < matrix.shape[0]
    ]:
        raise InputError(
            f"Row i of a matrix belongs to the node with id i, and its {matrix.shape[0]:,} rows, counted from 0, "
            f"leave out {listing(unmatched_ids)}. Use a table whose first column is the node."
        )
    X = (matrix if isinstance(matrix, np.ndarray) else matrix.tocsr())[np.array(rows, dtype=np.int64)]
    if X.dtype not in (np.float32, np.float64):
        X = X.astype(np.float64)
    is_dense = isinstance(X, np.ndarray)
    if np.isinf(X).any() if is_dense else not np.isfinite(X.data).all():
        raise InputError("The matrix holds values that are not finite. Replace them.")
    if is_dense and (is_nan := np.isnan(X)).any():
        column_means = np.nansum(X, axis=0) / np.maximum((~is_nan).sum(axis=0), 1)
        X = np.where(is_nan, column_means, X)
    return X
