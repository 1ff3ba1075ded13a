"""Statistics of each edge's intersections, without building the line graph."""

import numpy as np

from hedgerow.core.array_types import FloatArray, IntArray
from hedgerow.core.jit.decorators import njit_cached

INTERSECTING, NESTED, JACCARD, WEDGES = range(4)
"""The columns of `scan_intersections`."""


@njit_cached()
def scan_intersections(
    sources: IntArray,
    indptr: IntArray,
    members: IntArray,
    node_indptr: IntArray,
    edges: IntArray,
    sizes: IntArray,
) -> tuple[FloatArray, int]:
    """Return one row for each source edge, and the steps taken.

    The columns are the number of intersecting edges, whether a larger edge contains it, its highest Jaccard index,
    and its number of hyperwedges.
    """
    rows = np.zeros((len(sources), 4))
    intersection_sizes = np.zeros(len(sizes), dtype=np.int32)
    candidates = np.zeros(len(sizes) + 1, dtype=np.int32)
    steps = 0
    for row in range(len(sources)):
        start = indptr[sources[row]]
        stop = indptr[sources[row] + 1]
        size = stop - start
        n_candidates = 0
        for node in members[start:stop]:
            steps += 2 * (node_indptr[node + 1] - node_indptr[node]) + 10
            for other in edges[node_indptr[node] : node_indptr[node + 1]]:
                candidates[n_candidates] = other
                n_candidates += intersection_sizes[other] == 0
                intersection_sizes[other] += 1
        is_nested = False
        best_intersection = 0
        best_union = 1
        n_wedges = 0
        for other in candidates[:n_candidates]:
            is_nested |= (intersection_sizes[other] == size) & (sizes[other] > size)
            n_wedges += intersection_sizes[other] < min(size, sizes[other])
            union = size + sizes[other] - intersection_sizes[other]
            if intersection_sizes[other] * best_union > best_intersection * union:
                best_intersection = intersection_sizes[other]
                best_union = union
            intersection_sizes[other] = 0
        rows[row, INTERSECTING] = n_candidates
        rows[row, NESTED] = is_nested
        rows[row, JACCARD] = best_intersection / best_union
        rows[row, WEDGES] = n_wedges
    return rows, steps
