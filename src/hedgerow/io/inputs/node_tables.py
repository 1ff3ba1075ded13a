"""Matching of a table's rows to the nodes of a hypergraph."""

from collections import Counter
from unicodedata import normalize

import numpy as np
import polars as pl

from hedgerow.core.alignment import can_skip_unknown, warn_unknown_ids
from hedgerow.core.array_types import IntArray
from hedgerow.core.errors import listing
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.ids import find_indices, to_object_array
from hedgerow.io.tabular.column_names import is_known_name
from hedgerow.io.tabular.column_parsing import factorize_column, is_missing
from hedgerow.io.tabular.table import Table


def strip_header_and_totals(table: Table, H: Hypergraph) -> Table:
    """Promote the first row to the header unless it starts with a node id, and drop a last row of totals."""
    if not table.is_text:
        return table
    first_row = table.frame.row(0)
    node_names = set(map(str, H.node_ids.tolist()))
    has_known_names = len(first_row) > 1 and all(cell and is_known_name(cell) for cell in first_row)
    starts_with_id = first_row[0] is not None and (first_row[0].isdigit() or first_row[0] in node_names)
    if has_known_names or not starts_with_id:
        table = table.with_header()
    return table if table.frame.is_empty() or table.frame[-1, 0] in node_names else table.drop_total_rows()


def match_nodes(table: Table, column: pl.Series, H: Hypergraph, *, skip_unknown: bool = False) -> IntArray:
    """Return the node index of each cell, or -1 for a skipped id. The text ``7`` matches the node 7 or "7"."""
    table.raise_for_invalid_rows(
        is_missing(column), column, "should name a node. Fill it in or remove the row."
    )
    codes, ids = factorize_column(column, is_text=False)
    indices = np.full(len(ids), -1) if table.is_text else find_indices(H.node_ids, ids)
    is_exact = indices >= 0
    node_names = [str(node_id).strip() for node_id in H.node_ids.tolist()]
    # pandas writes a column of integers with a missing value as 1.0, 2.0, ...
    for normalize_name in (str, lambda name: name.removesuffix(".0"), lambda name: normalize("NFC", name)):
        if (is_unmatched := indices < 0).any():
            normalized_names = to_object_array(list(map(normalize_name, node_names)))
            requested_names = [normalize_name(str(value)) for value in ids[is_unmatched].tolist()]
            indices[is_unmatched] = find_indices(normalized_names, requested_names)
    name_counts = Counter(node_names)
    is_ambiguous = ~is_exact & np.array(
        [index >= 0 and name_counts[node_names[index]] > 1 for index in indices], bool
    )
    predicate = "could be either of two nodes. Rename one in the data."
    table.raise_for_invalid_rows(pl.Series(is_ambiguous[codes]), column, predicate)
    unknown_ids = ids[indices < 0].tolist()
    if unknown_ids and skip_unknown and can_skip_unknown(len(unknown_ids), len(ids)):
        warn_unknown_ids("labels", unknown_ids, "node")
    elif unknown_ids:
        raise table.make_row_error(
            int(np.argmax(indices[codes] < 0)),
            f"The data has no node called {listing(unknown_ids)}. Its nodes look like "
            f"{listing(H.node_ids[:3].tolist())}. Correct or remove those rows.",
        )
    return indices[codes]
