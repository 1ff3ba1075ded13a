"""Statistics of each node's neighbours, without building the projection."""

import numpy as np

from hedgerow.core.array_types import FloatArray, IntArray
from hedgerow.core.jit.decorators import njit_cached
from hedgerow.core.jit.random import draw_integer

NEIGHBOURS, REPEATED, CLOSED, SUMS = range(4)
"""The columns of `scan_neighbourhoods`."""


@njit_cached()
def scan_neighbourhoods(
    sources: IntArray,
    indptr: IntArray,
    members: IntArray,
    node_indptr: IntArray,
    edges: IntArray,
    values: FloatArray,
    n_wedges: int,
) -> tuple[FloatArray, int]:
    """Return one row for each source, and the steps taken.

    The columns are the number of neighbours, the number that share several edges with the source, the closed
    fraction of `n_wedges` random wedges, and the sum over the neighbours of each column of `values`.
    """
    rows = np.zeros((len(sources), SUMS + values.shape[1]))
    cooccurrence_counts = np.zeros(len(node_indptr), dtype=np.int32)
    neighbours = np.zeros(len(node_indptr), dtype=np.int32)
    state = np.zeros(1, dtype=np.uint64)
    steps = 0
    for row in range(len(sources)):
        node = sources[row]
        n_neighbours = 0
        for edge in edges[node_indptr[node] : node_indptr[node + 1]]:
            steps += 2 * (indptr[edge + 1] - indptr[edge]) + 10
            for member in members[indptr[edge] : indptr[edge + 1]]:
                neighbours[n_neighbours] = member
                n_neighbours += (cooccurrence_counts[member] == 0) & (member != node)
                cooccurrence_counts[member] += 1
        cooccurrence_counts[node] = 0
        rows[row, NEIGHBOURS] = n_neighbours
        for member in neighbours[:n_neighbours]:
            rows[row, REPEATED] += cooccurrence_counts[member] > 1
            cooccurrence_counts[member] = 0
            for column in range(values.shape[1]):
                rows[row, SUMS + column] += values[member, column]
        state[0] = node
        for _ in range(n_wedges if n_neighbours > 1 else 0):
            i = draw_integer(state, n_neighbours)
            first = neighbours[i]
            second = neighbours[(i + 1 + draw_integer(state, n_neighbours - 1)) % n_neighbours]
            # Search the two sorted edge lists for a common edge. The steps are branch-free.
            i = node_indptr[first]
            j = node_indptr[second]
            while i < node_indptr[first + 1] and j < node_indptr[second + 1] and edges[i] != edges[j]:
                is_first_smaller = edges[i] < edges[j]
                i = i + is_first_smaller
                j = j + 1 - is_first_smaller
            rows[row, CLOSED] += (i < node_indptr[first + 1] and j < node_indptr[second + 1]) / n_wedges
            steps += 20 + 2 * (i - node_indptr[first] + j - node_indptr[second])
    return rows, steps
