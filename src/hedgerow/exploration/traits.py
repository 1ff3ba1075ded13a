"""The attribute values that distinguish each community from the rest."""

import re
from collections.abc import Callable, Iterator, Sequence
from numbers import Real
from typing import Any

import numpy as np
from scipy.special import ndtr
lazy import polars as pl

from hedgerow.core.array_types import Array, IntArray
from hedgerow.core.errors import InputError, listing
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.ids import is_missing
from hedgerow.core.messages import Argument
from hedgerow.core.names import get_keyword_column
from hedgerow.core.runtime.formatting import format_number, format_percent, truncate_label
from hedgerow.exploration.significance import adjust_p_values, compute_upper_tails
from hedgerow.exploration.timeline import build_timeline, sort_timed_edges

_FDR = 0.05
_MAX_P_VALUE = 0.05
"""A trait needs this p-value. Unless its q-value is within `_FDR` too, its text starts with "perhaps"."""
_MAX_TRAITS = 4
_MIN_COUNT = 2
_MIN_RANKED_COUNT = 3
_MIN_RANK_SHIFT = 0.1
"""A number is a trait only if the community's mean percentile differs from the rest's by this much."""
_MIN_LIFT = 1.25

type _Trait = tuple[int, str, str, int | None, int, float | None, float, str]


def resolve_trait_columns(H: Hypergraph, describe_by: str | Sequence[str] | None) -> list[str]:
    """Return the attributes that `describe_by` names, or by default the keyword attribute, if any."""
    if describe_by is None:
        return list(filter(None, [get_keyword_column(H)]))
    columns = [describe_by] if isinstance(describe_by, str) else list(dict.fromkeys(describe_by))
    known = [*H.node_attrs, *H.edge_attrs]
    if unknown := [column for column in columns if column not in known]:
        choices = f"Its other columns are {listing(known, 20)}." if known else "It has no other columns."
        raise InputError(
            t"The data has no column {listing(unknown)} for {Argument('describe_by')}. {choices}"
        )
    return columns


def find_traits(
    H: Hypergraph, node_codes: IntArray, edge_codes: IntArray, describe_by: str | Sequence[str] | None
) -> pl.DataFrame:
    """Return the frame that `CommunitySummary` documents as ``traits``."""
    rows: list[_Trait] = []
    for column in resolve_trait_columns(H, describe_by):
        values, codes = (
            (H.node_attrs[column], node_codes)
            if column in H.node_attrs
            else (H.edge_attrs[column], edge_codes)
        )
        rows += _iter_column_traits(column, values, codes)
    if describe_by is None and len(timed_edges := sort_timed_edges(H)):
        timeline = build_timeline(H)
        rows += _iter_ranked_traits(
            "time", timeline.times, timed_edges, edge_codes, timeline.format_time, ("earlier", "later")
        )
    schema = {
        "community": pl.Int64, "column": pl.String, "value": pl.String, "count": pl.Int64, "total": pl.Int64,
        "overall": pl.Float64, "q_value": pl.Float64, "text": pl.String,
    }  # fmt: skip
    frame = pl.DataFrame(rows, schema, orient="row").sort("community", "q_value", maintain_order=True)
    frame = frame.group_by("community", maintain_order=True).head(_MAX_TRAITS)
    qualifier = pl.when(pl.col("q_value") > _FDR).then(pl.lit("perhaps ")).otherwise(pl.lit(""))
    return frame.with_columns(text=qualifier + pl.col("text"))


def _iter_column_traits(column: str, values: Array, codes: IntArray) -> Iterator[_Trait]:
    cells = values.tolist()
    rows = np.flatnonzero([not is_missing(cell) for cell in cells])
    present = [cells[row] for row in rows.tolist()]
    if values.dtype.kind == "M":
        return _iter_ranked_traits(
            column, values, rows, codes, lambda row: str(cells[row]), ("earlier", "later")
        )
    # A column of two numbers is a flag, not a quantity.
    if not all(isinstance(cell, Real) for cell in present) or len(set(present)) <= 2:
        return _iter_category_traits(column, rows, present, codes)
    numbers = np.zeros(len(cells))
    numbers[rows] = present
    return _iter_ranked_traits(
        column,
        numbers,
        rows,
        codes,
        lambda row: format_number(cells[row]),
        (f"lower {column}", f"higher {column}"),
    )


def _split_cell(cell: Any) -> list[str]:
    if isinstance(cell, str):
        return re.split("[;|]", cell)
    return list(map(str, cell)) if isinstance(cell, list | tuple) else [str(cell)]


def _iter_category_traits(column: str, rows: IntArray, cells: list[Any], codes: IntArray) -> Iterator[_Trait]:
    """Yield the categories that are more frequent in a community than in all the rows that have a value."""
    pairs = (
        pl.DataFrame(
            {
                "row": rows,
                "community": codes[rows],
                "value": pl.Series(list(map(_split_cell, cells)), dtype=pl.List(pl.String)),
            }
        )
        .explode("value")
        .with_columns(pl.col("value").str.strip_chars())
        .filter(pl.col("value") != "")
        .with_columns(key=pl.col("value").str.to_lowercase())
        .unique(["row", "key"], keep="first", maintain_order=True)
    )
    n_rows = pairs["row"].n_unique()
    tests = (
        pairs.with_columns(successes=pl.len().over("key"), total=pl.col("row").n_unique().over("community"))
        .filter(pl.col("community") >= 0, pl.col("successes") >= _MIN_COUNT, pl.col("total") >= _MIN_COUNT)
        .group_by("community", "key", maintain_order=True)
        .agg(pl.col("value", "successes", "total").first(), count=pl.len())
    )
    counts, successes, totals = (
        tests[name].to_numpy().astype(np.int64) for name in ("count", "successes", "total")
    )
    n_tests = tests["community"].n_unique() * tests["key"].n_unique()
    p_values = compute_upper_tails(counts, successes, totals, n_rows)
    q_values = adjust_p_values(p_values, n_tests)
    is_trait = (
        (p_values <= _MAX_P_VALUE)
        & (counts >= _MIN_COUNT)
        & (counts * n_rows >= _MIN_LIFT * totals * successes)
    )
    for index in sorted(np.flatnonzero(is_trait).tolist(), key=p_values.__getitem__):
        community, _, value, n_successes, total, count = tests.row(index)
        overall = n_successes / n_rows
        name = truncate_label(value) if isinstance(cells[0], str | list | tuple) else f"{column} {value}"
        text = f"{name} ({count:,} of {total:,}; {format_percent(overall)} overall)"
        yield community, column, value, count, total, overall, q_values[index], text


def _iter_ranked_traits(
    column: str,
    values: Array,
    rows: IntArray,
    codes: IntArray,
    format_row: Callable[[int], str],
    adjectives: tuple[str, str],
) -> Iterator[_Trait]:
    """Yield the communities whose `values` in `rows` rank lower or higher than the rest, by the rank-sum test."""
    rows = rows[np.argsort(values[rows], kind="stable")]
    _, inverse, tie_counts = np.unique(values[rows], return_inverse=True, return_counts=True)
    if len(tie_counts) < 2:
        return
    ranks = ((tie_counts.cumsum() - tie_counts / 2)[inverse]) / len(rows) - 0.5
    shifted_codes = codes[rows] + 1
    totals = np.bincount(shifted_codes)
    tested = np.flatnonzero((totals >= _MIN_RANKED_COUNT) & (totals < len(rows)))
    tested = tested[tested > 0]
    sums = np.bincount(shifted_codes, ranks)[tested]
    products = totals[tested] * (len(rows) - totals[tested])
    p_values = 2 * ndtr(-np.abs(sums) / np.sqrt(ranks.var() * products / (len(rows) - 1)))
    q_values = adjust_p_values(p_values)
    is_trait = (p_values <= _MAX_P_VALUE) & (np.abs(sums) * len(rows) / products >= _MIN_RANK_SHIFT)
    medians = rows[
        np.argsort(shifted_codes, kind="stable")[totals.cumsum()[tested] - totals[tested] // 2 - 1]
    ]
    overall = format_row(rows[(len(rows) - 1) // 2])
    for index in np.flatnonzero(is_trait).tolist():
        value = format_row(medians[index])
        text = f"{adjectives[int(sums[index] > 0)]} (median {value}; {overall} overall)"
        yield (
            int(tested[index]) - 1,
            column,
            value,
            None,
            int(totals[tested[index]]),
            None,
            q_values[index],
            text,
        )
