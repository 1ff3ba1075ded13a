"""Time windows, and paths that respect the order of time."""

from collections.abc import Hashable, Iterator
from typing import Any

import numpy as np

from hedgerow.core.array_types import Array
from hedgerow.core.errors import InputError
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.ignored_fields import declare_used_fields
from hedgerow.core.messages import Argument
from hedgerow.core.temporal import rank_timestamps, select_timed_edges
from hedgerow.core.transforms import filter_edges, take_edges
lazy from hedgerow.measures.kernels.paths import find_arrival_edges


def iter_snapshots(H: Hypergraph, width: Any = None, *, step: Any = None) -> Iterator[tuple[Any, Hypergraph]]:
    """Iterate over the hypergraphs of successive time windows. Edges without a time are in none.

    Parameters
    ----------
    H : Hypergraph
        A hypergraph with times.
    width : number or timedelta, optional
        The length of a window, which includes its start and excludes its end. Default: one snapshot for each
        distinct time.
    step : number or timedelta, optional
        The distance between the starts of two windows. Default: `width`.

    Yields
    ------
    start : number or numpy.datetime64
        The start of the window. The first is the earliest time.
    snapshot : Hypergraph
        The window's edges, on all nodes of `H`.

    Raises
    ------
    InputError
        If `H` has no times, or `width` or `step` is not a positive duration of their type.

    Examples
    --------
    >>> H = Hypergraph.from_edges([[1, 2], [2, 3], [3, 4]], times=[0, 1, 5])
    >>> [(int(start), snapshot.n_edges) for start, snapshot in iter_snapshots(H, 2)]
    [(0, 2), (2, 0), (4, 1)]
    """
    H, times = select_timed_edges(H, "iter_snapshots")
    if width is None:
        if step is not None:
            raise InputError(t"{Argument('step')} requires {Argument('width')}.")
        starts, first_edges, counts = np.unique(times, return_index=True, return_counts=True)
        for start, first, count in zip(starts, first_edges, counts, strict=True):
            yield start, take_edges(H, np.arange(first, first + count))
        return
    width = _to_duration("width", width, times)
    step = width if step is None else _to_duration("step", step, times)
    for index in range(int((times[-1] - times[0]) // step) + 1):
        start = times[0] + index * step
        yield start, take_edges(H, np.arange(*np.searchsorted(times, [start, start + width])))


def _to_duration(name: str, value: Any, times: Array) -> Any:
    has_dates = times.dtype.kind == "M"
    is_number = np.asarray(value).dtype.kind in "iuf"
    if has_dates == is_number:
        expected = "timedelta" if has_dates else "number"
        raise InputError(
            t"{Argument(name)} must be a {expected} for times of type {times.dtype}; got {value!r}."
        )
    duration = np.timedelta64(value) if has_dates else value
    if not duration > 0 * duration:
        raise InputError(t"{Argument(name)} must be positive; got {value!r}.")
    return duration


@declare_used_fields()
def compute_arrival_times(H: Hypergraph, source: Hashable, *, start: Any = None, end: Any = None) -> Array:
    """Compute the earliest time at which a time-respecting path from `source` reaches each node.

    The edges of a path have strictly increasing times, so nothing passes between simultaneous edges. Costs
    O(incidences) after sorting.

    Parameters
    ----------
    H : Hypergraph
        A hypergraph with times. Weights and directions are ignored.
    source : node id
        The node to start from. Its own arrival is its first edge.
    start, end : number, str or datetime, optional
        Use only the edges with ``start <= time < end``.

    Returns
    -------
    ndarray of shape (n_nodes,)
        Floats with ``inf``, or dates with ``NaT``, for the nodes that are not reached.

    Raises
    ------
    InputError
        If `H` has no times, or `source` is unknown.

    Examples
    --------
    >>> H = Hypergraph.from_edges([["a", "b"], ["b", "c"], ["b", "d"]], times=[2, 1, 3])
    >>> compute_arrival_times(H, "a").tolist()
    [2.0, 2.0, inf, 3.0]
    """
    H = filter_edges(select_timed_edges(H, "compute_arrival_times")[0], start=start, end=end)
    assert H.times is not None
    edges = find_arrival_edges(
        H.indptr, H.members, rank_timestamps(H), H.node_positions([source])[0], H.n_nodes
    )
    never = np.array([None], dtype=H.times.dtype) if H.times.dtype.kind == "M" else np.array([np.inf])
    arrival_times: Array = np.concatenate([H.times, never])[edges]
    return arrival_times
