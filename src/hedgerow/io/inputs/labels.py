"""Tables of node labels."""

from collections.abc import Collection, Sequence

import numpy as np
import polars as pl

from hedgerow.core.array_types import Array
from hedgerow.core.errors import InputError, listing
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.ids import to_object_array
from hedgerow.core.messages import Argument, Message
from hedgerow.core.runtime.progress import logger
from hedgerow.io.inputs.node_tables import match_nodes, strip_header_and_totals
from hedgerow.io.source import PathLike
from hedgerow.io.tabular.column_names import LABEL_NAMES, match_columns
from hedgerow.io.tabular.column_parsing import factorize_column, is_missing
from hedgerow.io.tabular.missing_values import find_missing_labels
from hedgerow.io.tabular.options import ReadOptions
from hedgerow.io.tabular.reader import open_table
from hedgerow.io.tabular.table import Table


def read_labels(
    path: PathLike,
    H: Hypergraph,
    *,
    columns: Collection[str] = (),
    format: str | None = None,
    sep: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    keep_empty: bool = False,
    na_values: str | Sequence[str] | None = None,
) -> Array:
    """Read a table ``node,label``, with or without a header.

    Parameters
    ----------
    path : str or os.PathLike
        The file.
    H : Hypergraph
        The hypergraph whose nodes are labeled. A few ids that it lacks are skipped, with a warning.
    columns, format, sep, encoding, sheet, keep_empty
        As for `open_table`.
    na_values : str or list of str, optional
        The labels that denote none, as for `hedgerow.read`.

    Returns
    -------
    ndarray of object of shape (n_nodes,)
        The labels, and None for a node without one. They are strings, or integers if all of them are.

    Raises
    ------
    InputError
        If a node has two different labels, many ids are unknown, the label column is ambiguous, or a label such
        as ``NA`` may or may not be a class.
    """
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
        node_column, label_column = _infer_columns(table.frame.columns)
        table = table.drop_rows(
            is_missing(replace_missing_labels(table, table.frame[label_column], na_values))
        )
        node_indices = match_nodes(table, table.frame[node_column], H, skip_unknown=True)
        table = table.drop_rows(pl.Series(node_indices < 0))
        node_indices = node_indices[node_indices >= 0]
        codes, classes = factorize_column(table.frame[label_column], is_text=table.is_text)
        node_codes = np.full(H.n_nodes, -1)
        node_codes[node_indices[::-1]] = codes[::-1]  # Reversed, so that each node's first row wins.
        is_conflict = pl.Series(node_codes[node_indices] != codes)
        table.raise_for_invalid_rows(
            is_conflict, table.frame[node_column], "has two different labels. Keep one."
        )
    return np.take(to_object_array([*classes.tolist(), None]), node_codes)


def replace_missing_labels(
    table: Table, column: pl.Series, na_values: str | Sequence[str] | None
) -> pl.Series:
    """Return `column` with null for ``NA`` and the like. Raise `InputError` if such a label could be a class."""
    if column.dtype != pl.String:
        return column
    markers = ReadOptions(na_values=na_values).na_values
    missing = find_missing_labels(
        column.drop_nulls().unique(maintain_order=True), markers, table.shows_missing
    )
    if missing:
        logger.info(
            Message(t"Read the label {listing(missing)} as missing ({Argument('na_values')} decides).")
        )
    return column.replace(missing, None) if missing else column


def _infer_columns(names: list[str]) -> tuple[str, str]:
    """Return the names of the node column and the label column."""
    if len(names) < 2:
        raise InputError(
            "Labels need two columns, the node and its label. Separate them with commas or tabs."
        )
    non_label_names = [name for name in names if name not in match_columns(names, LABEL_NAMES)]
    node_column = (match_columns(names, ["node"]) or non_label_names or names)[0]
    other_names = [name for name in names if name != node_column]
    candidates = match_columns(other_names, LABEL_NAMES) or other_names
    if len(candidates) > 1:
        raise InputError(f"The labels could be in {listing(candidates)}. Call their column 'label'.")
    return node_column, candidates[0]
