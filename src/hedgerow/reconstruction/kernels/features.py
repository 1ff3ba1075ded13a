"""The common neighbors of a clique: the nodes that are adjacent to all of its members."""

import numpy as np

from hedgerow.core.array_types import Array
from hedgerow.core.jit.decorators import njit_no_allocation
from hedgerow.reconstruction.kernels.adjacency import AdjacencyIndex, find_pair, list_common_neighbors


@njit_no_allocation
def _list_clique_neighbors(graph: AdjacencyIndex, weights: Array, clique: Array, buffer: Array) -> int:
    """Fill rows of `buffer` with each common neighbor and its minimum weight to `clique`. Return their number."""
    neighbor_count = list_common_neighbors(graph, clique[0], clique[1], buffer)
    for index in range(neighbor_count):
        buffer[index, 1] = min(weights[buffer[index, 1]], weights[buffer[index, 2]])
    for member in range(2, len(clique)):
        kept_count = 0
        for index in range(neighbor_count):
            pair_index = find_pair(graph, clique[member], buffer[index, 0])
            if pair_index >= 0:
                buffer[kept_count, 0] = buffer[index, 0]
                buffer[kept_count, 1] = min(buffer[index, 1], weights[pair_index])
                kept_count += 1
        neighbor_count = kept_count
    return int(neighbor_count)


@njit_no_allocation
def summarize_common_neighbors(
    graph: AdjacencyIndex, weights: Array, indptr: Array, members: Array, buffer: Array, out: Array
) -> None:
    """Fill a row of `out` for each clique: its number of common neighbors, and their maximum and total weight."""
    for edge in range(len(indptr) - 1):
        neighbor_count = _list_clique_neighbors(
            graph, weights, members[indptr[edge] : indptr[edge + 1]], buffer
        )
        out[edge, 0] = neighbor_count
        for index in range(neighbor_count):
            out[edge, 1] = max(out[edge, 1], buffer[index, 1])
            out[edge, 2] += buffer[index, 1]


@njit_no_allocation
def list_extensions(
    graph: AdjacencyIndex, weights: Array, cliques: Array, start: int, buffer: Array, out: Array
) -> tuple[int, int]:
    """Fill rows of `out` with (clique, later common neighbor, minimum weight), from the clique `start` on.

    Return the clique at which to resume, and the number of rows.
    """
    row_count = 0
    for clique_index in range(start, len(cliques)):
        if row_count + len(buffer) > len(out):
            return clique_index, row_count
        for index in range(_list_clique_neighbors(graph, weights, cliques[clique_index], buffer)):
            if buffer[index, 0] > cliques[clique_index, -1]:
                out[row_count, 0] = clique_index
                out[row_count, 1] = buffer[index, 0]
                out[row_count, 2] = np.int64(buffer[index, 1])
                row_count += 1
    return len(cliques), row_count
