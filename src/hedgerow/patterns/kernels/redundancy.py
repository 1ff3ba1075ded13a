"""The supersets that explain a pattern's count."""

import math

import numpy as np

from hedgerow.core.array_types import FloatArray, IntArray
from hedgerow.core.jit.decorators import njit_cached
from hedgerow.patterns.kernels.splits import compute_signature, is_subset

_MAX_SCANNED_SETS = 2_000
"""The superset is sought among this many of the strongest sets of one member."""

_MIN_EXCESS_DEVIATIONS = 3.0
_MIN_UNEXPLAINED_FRACTION = 0.2


@njit_cached()
def find_explaining_supersets(
    indptr: IntArray,
    members: IntArray,
    counts: IntArray,
    exact_counts: IntArray,
    expected: FloatArray,
    node_indptr: IntArray,
    node_sets: IntArray,
) -> IntArray:
    """Return for each set the first proper superset that explains its count, or -1.

    A superset explains it if the count outside that superset is within three standard deviations of the expected
    count, or exceeds it by less than a fifth of the whole excess. So do, together, the edges that equal that superset
    or an earlier one, which `exact_counts` counts. `node_indptr` and `node_sets` list, for each node, the sets of
    three or more members that hold it.
    """
    signatures = np.empty(len(counts), np.uint64)
    for index in range(len(counts)):
        signatures[index] = compute_signature(members[indptr[index] : indptr[index + 1]])
    supersets = np.full(len(counts), -1)
    for index in range(len(counts)):
        nodes = members[indptr[index] : indptr[index + 1]]
        start, stop = 0, len(node_sets)
        for node in nodes:
            if node_indptr[node + 1] - node_indptr[node] <= stop - start:
                start, stop = node_indptr[node], node_indptr[node + 1]
        excess = counts[index] - expected[index]
        tolerance = max(
            _MIN_EXCESS_DEVIATIONS * math.sqrt(expected[index]), _MIN_UNEXPLAINED_FRACTION * excess
        )
        exact_total = 0
        for other in node_sets[start : min(stop, start + _MAX_SCANNED_SETS)]:
            covered_count = max(counts[other], exact_total + exact_counts[other])
            is_sufficient = excess - covered_count <= tolerance
            if (
                signatures[index] & ~signatures[other]
                or other == index
                or not (is_sufficient or exact_counts[other])
            ):
                continue
            if is_subset(nodes, members[indptr[other] : indptr[other + 1]]):
                exact_total += exact_counts[other]
                if is_sufficient:
                    supersets[index] = other
                    break
    return supersets
