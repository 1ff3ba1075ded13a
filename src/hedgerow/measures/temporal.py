"""The number of edges, and of duplicate edges, over time."""

from dataclasses import dataclass
from typing import Any

import numpy as np
lazy import polars as pl

from hedgerow.core.algorithms.edge_hashing import find_duplicate_edges
from hedgerow.core.array_types import Array, IntArray
from hedgerow.core.errors import InputError, check_range
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.ignored_fields import declare_used_fields
from hedgerow.core.runtime.html_repr import HTMLReprMixin
from hedgerow.core.temporal import find_first_edges
from hedgerow.core.transforms import take_edges

_TIME_SCALE = 4
"""Times are divided by this power of two, so that the difference of any two is finite."""


@dataclass(frozen=True, eq=False)
class EdgeActivity(HTMLReprMixin):
    """The result of `count_edges_by_period`.

    Parameters
    ----------
    start : ndarray
        The start of each period, as a number or a date.
    edges : ndarray of int
        The number of edges in each period.
    duplicates : ndarray of int
        The number of those that equal an earlier edge.
    with_new_nodes : ndarray of int
        The number of those that contain a node for the first time.
    """

    start: Array
    edges: IntArray
    duplicates: IntArray
    with_new_nodes: IntArray

    def to_frame(self) -> pl.DataFrame:
        """Convert to a table.

        Returns
        -------
        polars.DataFrame
            One row for each period, with a column for each field.
        """
        return pl.DataFrame(
            {
                "start": self.start.tolist(),
                "edges": self.edges,
                "duplicates": self.duplicates,
                "with_new_nodes": self.with_new_nodes,
            }
        )

    def to_dict(self) -> dict[str, Any]:
        """Convert to Python values.

        Returns
        -------
        dict
            The columns of `to_frame`, as lists.
        """
        return self.to_frame().to_dict(as_series=False)


@declare_used_fields("directions")
def count_edges_by_period(H: Hypergraph, *, max_periods: int = 40) -> EdgeActivity:
    """Count the edges, and the duplicates among them, in consecutive periods of time.

    Parameters
    ----------
    H : Hypergraph
        The hypergraph. Edges without a time are ignored.
    max_periods : int, default=40
        With more distinct times than this, they are binned into about this many periods of equal length.

    Returns
    -------
    EdgeActivity
        The counts.

    Raises
    ------
    InputError
        If no edge has a time, or `max_periods` is less than 1.

    Examples
    --------
    >>> H = Hypergraph.from_edges([[1, 2], [2, 3], [1, 2]], times=[7, 5, 5])
    >>> count_edges_by_period(H).to_dict()
    {'start': [5.0, 7.0], 'edges': [2, 1], 'duplicates': [0, 1], 'with_new_nodes': [2, 0]}
    """
    check_range("max_periods", max_periods, 1)
    if H.times is None or not len(timed_edges := np.flatnonzero(np.isfinite(H.times))):
        raise InputError("count_edges_by_period requires edges with times.")
    order = timed_edges[np.argsort(H.times[timed_edges], kind="stable")]
    times = H.times[order]
    H = take_edges(H, order)
    is_date = times.dtype.kind == "M"
    values = (times.astype("datetime64[ms]").view(np.int64) if is_date else times) / _TIME_SCALE
    starts = np.unique(values)
    if len(starts) > max_periods:
        # A period is a whole number of the data's smallest intervals, to avoid aliasing on regular data.
        span = values[-1] - values[0]
        interval = max(np.diff(starts).min(), span * np.finfo(np.float64).eps)
        starts = np.arange(
            values[0], values[-1] + interval / 2, np.ceil(span / interval / max_periods) * interval
        )
    periods = np.searchsorted(starts, values, side="right") - 1
    edge_counts = np.bincount(periods, minlength=len(starts))
    duplicate_counts = np.bincount(periods[find_duplicate_edges(H)], minlength=len(starts))
    first_edges = np.unique(find_first_edges(H)[H.degrees > 0])
    new_node_counts = np.bincount(periods[first_edges], minlength=len(starts))
    starts = np.minimum(starts, values[-1]) * _TIME_SCALE
    if is_date:
        starts = starts.astype(np.int64).astype("datetime64[ms]").astype("datetime64[s]")
    return EdgeActivity(starts, edge_counts, duplicate_counts, new_node_counts)
