"""What the result tables of this package share."""

lazy import polars as pl

from hedgerow.core.hypergraph import Hypergraph

SUMMARY_ROWS = 20
"""The number of rows in the result of ``to_dict``."""


def format_members(name: str, sets: Hypergraph) -> pl.Series:
    """Return a column with the members of each edge of `sets`, as `Hypergraph.member_lists` formats them."""
    return pl.Series(name, sets.member_lists().tolist(), dtype=pl.String)
