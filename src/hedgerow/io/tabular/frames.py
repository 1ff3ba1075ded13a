"""The hypergraph of a table or a data frame, in the layout that is given or that its columns suggest."""

from typing import Any

from hedgerow.core.errors import counted, listing
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.ids import find_colliding_ids
from hedgerow.io.tabular.authors import has_author_ids, resolve_authors
from hedgerow.io.tabular.binary_tables import convert_matrix
from hedgerow.io.tabular.column_inference import propose_column_readings, suggest_column_readings
from hedgerow.io.tabular.conversion import convert_frame
from hedgerow.io.tabular.layouts import build_hypergraph, is_own_layout
from hedgerow.io.tabular.missing_values import drop_missing_ids
from hedgerow.io.tabular.options import ReadOptions
from hedgerow.io.tabular.readings import choose_reading
from hedgerow.io.tabular.table import MAX_LISTED_COLUMNS, Table


def from_frame(frame: Any, **options: Any) -> Hypergraph:
    """Implement `Hypergraph.from_frame`. `options` are the fields of `ReadOptions`.

    Examples
    --------
    >>> import polars as pl
    >>> from_frame(pl.DataFrame({"order": [1, 1, 2], "item": ["tea", "milk", "tea"]})).to_edges()
    [['tea', 'milk'], ['tea']]
    """
    return resolve_authors(convert_table(Table(convert_frame(frame)), ReadOptions(**options)))


def convert_table(table: Table, options: ReadOptions) -> Hypergraph:
    """Return the hypergraph in a table that has its column names, choosing the layout if `options` does not."""
    if options.has_layout:
        H = read_layout(table, options, options)
    else:
        H, _ = choose_reading(
            lambda reading: read_layout(table, reading, options),
            options,
            propose_column_readings(table.frame, options),
            suggest_column_readings(table.frame, options),
            lambda: describe_columns(table),
        )
    return finish_hypergraph(H, table, options)


def describe_columns(table: Table) -> str:
    """Return the sentence that lists the columns of `table`."""
    return f"The columns are {listing(table.frame.columns, MAX_LISTED_COLUMNS)}."


def read_layout(table: Table, reading: ReadOptions, given: ReadOptions) -> Hypergraph:
    """Return the hypergraph of one reading, with a note on the layout unless the `given` options have it."""
    if reading.format == "matrix":
        return convert_matrix(table, reading.decimal)
    if not given.has_layout and reading.members is not None:
        table = table.add_notes(f"Read a row per group, with its members in {reading.members!r}.")
    elif not given.has_layout and reading.member is not None:
        table = table.add_notes(
            f"Read a row per membership: groups in {reading.group!r}, members in {reading.member!r}."
        )
    return build_hypergraph(table, reading)


def finish_hypergraph(H: Hypergraph, table: Table, options: ReadOptions) -> Hypergraph:
    """Remove the ids that denote missing values, and add a note on names that are spelled nearly alike."""
    if not is_own_layout(table) or options.na_values is not None:
        H = drop_missing_ids(H, options.na_values, table.shows_missing)
    if not has_author_ids(H) and (collisions := find_colliding_ids(H.node_ids)):
        example = " and ".join(map(repr, collisions[0]))
        note = (
            f"Kept apart {counted(len(collisions), 'name')} spelled nearly like another, such as {example}."
        )
        return H.replace(notes=(*H.notes, note))
    return H
