"""Edges in order of time, and their intersections with other edges."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
lazy from scipy import sparse

from hedgerow.core.array_types import Array, IntArray
from hedgerow.core.errors import InputError
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.numerics.arrays import build_indptr
from hedgerow.core.transforms import take_edges

_BLOCK_ENTRIES = 2_000_000


def sort_by_time(H: Hypergraph, min_size: int = 1) -> Hypergraph:
    """Return the edges of size at least `min_size`, oldest first. The sort is stable; a missing time sorts first."""
    edge_indices = np.flatnonzero(H.sizes >= min_size)
    if H.times is not None:
        edge_indices = edge_indices[np.argsort(_to_sort_keys(H.times[edge_indices]), kind="stable")]
    return H if np.array_equal(edge_indices, np.arange(H.n_edges)) else take_edges(H, edge_indices)


def rank_timestamps(H: Hypergraph) -> IntArray:
    """Return for each edge of a sorted hypergraph the number of strictly earlier edges. Without times, its index."""
    if H.times is None:
        return np.arange(H.n_edges)
    times = _to_sort_keys(H.times)
    is_first = np.append(True, times[1:] != times[:-1])[: H.n_edges]
    return np.maximum.accumulate(np.arange(H.n_edges) * is_first)


def _to_sort_keys(times: Array) -> Array:
    if times.dtype.kind == "M":
        return times.view(np.int64)  # NaT is the smallest int64.
    return np.where(np.isnan(times), -np.inf, times) if times.dtype.kind == "f" else times


def estimate_intersection_cost(queries: Hypergraph, H: Hypergraph) -> IntArray:
    """Return for each edge of `queries` the sum of its members' degrees in `H`."""
    degrees = np.append(H.degrees, 0)[np.minimum(queries.members, H.n_nodes)]
    return np.diff(build_indptr(degrees)[queries.indptr])


def iter_edge_intersections(
    queries: Hypergraph, H: Hypergraph, values: Array | None = None
) -> Iterator[tuple[IntArray, IntArray, IntArray]]:
    """Yield ``(query indices, edge indices, overlaps)`` of the intersecting pairs, in blocks of whole queries.

    Nodes are matched by index; those beyond ``H.n_nodes`` intersect nothing. With `values`, one for each incidence
    of `queries`, an overlap is the sum of the shared members' values.
    """

    values = np.ones(queries.n_incidences) if values is None else values.astype(np.float64)
    shape = queries.n_edges, max(queries.n_nodes, H.n_nodes)
    rows = sparse.csr_array((values, queries.members, queries.indptr), shape=shape)[:, : H.n_nodes]
    starts = np.flatnonzero(
        np.diff(np.cumsum(estimate_intersection_cost(queries, H)) // _BLOCK_ENTRIES, prepend=-1)
    )
    for start, stop in pairwise([*starts.tolist(), queries.n_edges]):
        intersections = rows[start:stop] @ H.incidence
        yield (
            np.repeat(np.arange(start, stop), np.diff(intersections.indptr)),
            intersections.indices,
            intersections.data.astype(np.int64),
        )


def has_timeline(H: Hypergraph) -> bool:
    """Return whether a sorted hypergraph has at least three distinct times, the minimum for a temporal split."""
    return H.times is not None and int(np.count_nonzero(np.diff(rank_timestamps(H)))) > 1


def find_first_edges(H: Hypergraph) -> IntArray:
    """Return for each node the index of its first edge, or ``H.n_edges`` if it is isolated."""
    first = np.full(H.n_nodes, H.n_edges, dtype=H.owners.dtype)
    np.minimum.at(first, H.members, H.owners)
    return first


def select_timed_edges(H: Hypergraph, method: str) -> tuple[Hypergraph, Array]:
    """Return the edges that have a time, oldest first, and their times. Raises `InputError` if there are none."""
    if H.times is None or np.isnan(H.times).all():
        raise InputError(f"{method} requires edges with times. Read the data with its time column.")
    H = sort_by_time(take_edges(H, ~np.isnan(H.times)), min_size=0)
    assert H.times is not None
    return H, H.times
