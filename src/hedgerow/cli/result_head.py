"""The first rows of a long result, on a terminal."""

from collections.abc import Mapping, Sequence
from typing import Any

from hedgerow.cli.output import OutputOptions
from hedgerow.cli.terminal import print_table, print_text
from hedgerow.core.runtime.formatting import truncate_label

_MAX_CELL_LENGTH = 160


def print_head(rows: Sequence[Mapping[str, Any]], row_count: int, out: OutputOptions) -> None:
    """Print `rows`, which are the first of `row_count`, and how to get the others."""
    if rows:
        print_table(list(rows[0]), [list(map(_shorten_cell, row.values())) for row in rows])
    if row_count > len(rows) and out.output is None:
        print_text(f"\nWrite all {row_count:,} rows with -o result.csv.")


def _shorten_cell(value: object) -> object:
    return truncate_label(value.replace(";", "; "), _MAX_CELL_LENGTH) if isinstance(value, str) else value
