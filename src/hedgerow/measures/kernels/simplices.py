"""Kernels of the simplicial complex that a hypergraph generates."""

import numpy as np

from hedgerow.core.array_types import BoolArray, IntArray
from hedgerow.core.jit.decorators import njit_cached


@njit_cached()
def count_contained_edges(
    indptr: IntArray, members: IntArray, anchor_indptr: IntArray, anchored_edges: IntArray
) -> tuple[IntArray, BoolArray]:
    """Return for each distinct edge the number of its proper subsets that are edges, and whether it is maximal.

    Each non-empty edge is listed under one of its members, its anchor.
    """
    counts = np.zeros(len(indptr) - 1, np.int64)
    is_maximal = np.ones(len(counts), np.bool_)
    last_edge = np.full(len(anchor_indptr) - 1, -1)
    for edge in range(len(counts)):
        for node in members[indptr[edge] : indptr[edge + 1]]:
            last_edge[node] = edge
        for node in members[indptr[edge] : indptr[edge + 1]]:
            for other in anchored_edges[anchor_indptr[node] : anchor_indptr[node + 1]]:
                incidence = indptr[other]
                while incidence < indptr[other + 1] and last_edge[members[incidence]] == edge:
                    incidence += 1
                if incidence == indptr[other + 1] and other != edge:
                    counts[edge] += 1
                    is_maximal[other] = False
    return counts, is_maximal


@njit_cached()
def count_subsets(members: IntArray, starts: IntArray, stops: IntArray, budget: IntArray) -> float:
    """Count the distinct subsets, the empty one included, of the slices ``members[starts[i]:stops[i]]``.

    A member of all slices doubles the count. The subsets of the others are grouped by their rarest member,
    recursively. ``budget[0]`` is decreased by the steps taken, and the count is incomplete if it ends negative.
    """
    lengths = stops - starts
    if len(starts) == 1:
        return float(2.0 ** lengths[0])
    budget[0] -= lengths.sum() + 30
    if budget[0] < 0:
        return 0.0
    keys = np.empty(lengths.sum(), np.int64)
    cursor = 0
    for index in range(len(starts)):
        for member in members[starts[index] : stops[index]]:
            keys[cursor] = np.int64(member) * len(starts) + index
            cursor += 1
    keys.sort()
    nodes, slices = keys // len(starts), keys % len(starts)
    is_boundary = np.ones(len(keys) + 1, np.bool_)
    is_boundary[1:-1] = nodes[1:] != nodes[:-1]
    boundaries = np.flatnonzero(is_boundary)
    degrees = boundaries[1:] - boundaries[:-1]
    # The slices are refilled from their ends, so each holds only the members that are more frequent than the next.
    refilled = np.empty(len(keys), members.dtype)
    new_stops = np.cumsum(lengths)
    new_starts = new_stops.copy()
    factor = total = 1.0
    for run in np.argsort(-degrees, kind="mergesort"):
        group = slices[boundaries[run] : boundaries[run + 1]]
        if len(group) == len(starts):
            factor *= 2
            continue
        total += count_subsets(refilled, new_starts[group], new_stops[group], budget)
        for index in group:
            new_starts[index] -= 1
            refilled[new_starts[index]] = nodes[boundaries[run]]
    return factor * total


@njit_cached()
def find_pivot_rows(indptr: IntArray, rows: IntArray, is_cleared: BoolArray, row_count: int) -> BoolArray:
    """Reduce the columns of a CSC matrix over GF(2), skipping the cleared ones, and mark the rows with a pivot."""
    starts = np.full(row_count, -1)
    stops = np.zeros(row_count, np.int64)
    pool = np.empty(len(rows) + row_count, np.int32)
    pool_size = 0
    column = np.empty(row_count, np.int32)
    merged = np.empty(row_count, np.int32)
    for index in range(len(indptr) - 1):
        length = 0 if is_cleared[index] else indptr[index + 1] - indptr[index]
        for offset in range(length):
            column[offset] = rows[indptr[index] + offset]
        while length and starts[column[length - 1]] >= 0:
            pivot = column[length - 1]
            length = _merge_symmetric_difference(column[:length], pool[starts[pivot] : stops[pivot]], merged)
            column, merged = merged, column
        if length:
            if pool_size + length > len(pool):
                pool = np.concatenate((pool, np.empty(len(pool), np.int32)))
            for offset in range(length):
                pool[pool_size + offset] = column[offset]
            starts[column[length - 1]] = pool_size
            pool_size += length
            stops[column[length - 1]] = pool_size
    return starts >= 0


@njit_cached()
def _merge_symmetric_difference(first: IntArray, second: IntArray, out: IntArray) -> int:
    i = j = length = 0
    while i < len(first) or j < len(second):
        if j == len(second) or (i < len(first) and first[i] < second[j]):
            out[length] = first[i]
            length += 1
            i += 1
        elif i == len(first) or second[j] < first[i]:
            out[length] = second[j]
            length += 1
            j += 1
        else:
            i += 1
            j += 1
    return length
