"""The columns of the input that a result table carries, so that its rows can be matched to the user's."""

from collections.abc import Iterable, Mapping

import polars as pl

from hedgerow.core.array_types import Array
from hedgerow.core.errors import InputError, listing
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.ids import find_indices_by_text
from hedgerow.core.messages import Argument
from hedgerow.core.suggestions import suggest_names
from hedgerow.core.terms import get_terms
from hedgerow.io.formats.tables import build_column
from hedgerow.io.tabular.column_names import find_column_name, is_identifying_name
from hedgerow.io.tabular.table import MAX_LISTED_COLUMNS


def add_input_columns(table: pl.DataFrame, H: Hypergraph, *, keep: Iterable[str] = ()) -> pl.DataFrame:
    """Append the input's id and name columns to a table of results.

    Parameters
    ----------
    table : polars.DataFrame
        Its column ``edge`` or, without that, its column ``node`` has ids of `H`, in any order.
    H : Hypergraph
        The hypergraph. Its attributes with a name such as ``Title``, ``DOI`` or ``product_id`` are appended.
    keep : iterable of str, optional
        Further attributes to append, or the column that gave the ids or the times.

    Returns
    -------
    polars.DataFrame
        An appended column whose name is in use gets the prefix ``input_``.

    Raises
    ------
    InputError
        If a column of `keep` is unknown, or belongs to another level than the rows of `table`.

    Examples
    --------
    >>> H = Hypergraph.from_edges([[7, 8]], node_attrs={"name": ["tea", "jam"]})
    >>> add_input_columns(H.node_frame(score=[0.5, 1.0]), H).rows()
    [(7, 0.5, 'tea'), (8, 1.0, 'jam')]
    """
    level = "edge" if "edge" in table.columns else "node"
    ids = getattr(H, f"{level}_ids")
    terms = get_terms(H)
    attrs = getattr(H, f"{level}_attrs")
    names = [name for name in attrs if is_identifying_name(name) or name == terms.title]
    columns: dict[str, Array] = dict(attrs)
    if id_name := getattr(terms, level):
        columns.setdefault(id_name, ids)
    if level == "edge" and H.times is not None:
        columns.setdefault(terms.time or "time", H.times)
    names += resolve_kept_names(keep, columns, "group" if level == "edge" else "node")
    if not names:
        return table
    indices = pl.Series(find_indices_by_text(ids, table[level].to_list())).replace(-1, None)
    return append_columns(
        table, [build_column(name, columns[name]).gather(indices) for name in dict.fromkeys(names)]
    )


def resolve_kept_names(keep: Iterable[str], columns: Mapping[str, object], row_noun: str) -> list[str]:
    """Return the key of `columns` that each name of `keep` denotes, or raise `InputError`."""
    names = []
    for name in keep:
        if (match := find_column_name(list(columns), name)) is None:
            raise InputError(
                t"{Argument('keep', name)} is not a column with one value for each {row_noun}."
                t"{suggest_names(name, columns)} Choose from: {listing(columns, MAX_LISTED_COLUMNS) or 'none'}."
            )
        names.append(match)
    return names


def append_columns(table: pl.DataFrame, columns: Iterable[pl.Series]) -> pl.DataFrame:
    """Return `table` with `columns` appended, each under an unused name."""
    for column in columns:
        name = column.name
        while name in table.columns:
            name = f"input_{name}"
        table = table.with_columns(column.alias(name))
    return table
