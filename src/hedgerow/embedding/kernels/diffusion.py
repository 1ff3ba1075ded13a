"""One step of the diffusion, on fixed-point values."""

import numpy as np

from hedgerow.core.array_types import FloatArray, IntArray
from hedgerow.core.jit.decorators import njit_cached
from hedgerow.core.numerics.sparse_matmul import accumulate_rows

FIXED_POINT_ONE = 32_000
"""The int16 that stands for 1, which no entry of a unit row, or of a mean of such rows, exceeds."""


@njit_cached(fastmath=True)
def average_into_edges(
    start: int,
    stop: int,
    indptr: IntArray,
    nodes: IntArray,
    probabilities: FloatArray,
    node_values: IntArray,
    edge_mass: FloatArray,
    edge_values: IntArray,
) -> FloatArray:
    """Average each edge's members into ``edge_values``. Returns what these edges will add to the nodes' column sums."""
    sums = np.zeros(node_values.shape[1], dtype=np.float32)
    row = np.zeros(node_values.shape[1], dtype=np.float32)
    for edge in range(start, stop):
        accumulate_rows(row, node_values, nodes, probabilities, indptr[edge], indptr[edge + 1])
        for column in range(len(row)):
            value = np.rint(row[column])
            row[column] = 0
            edge_values[edge, column] = np.int32(value)
            sums[column] += edge_mass[edge] * value
    return sums


@njit_cached(fastmath=True)
def average_into_nodes(
    start: int,
    stop: int,
    indptr: IntArray,
    edges: IntArray,
    probabilities: FloatArray,
    edge_values: IntArray,
    self_loops: FloatArray,
    mean: FloatArray,
    node_values: IntArray,
    total: FloatArray,
) -> None:
    """Average each node's edges into ``node_values``, centred and of length 1, and add that to ``total``."""
    row = np.zeros(len(mean), dtype=np.float32)
    for node in range(start, stop):
        for column in range(len(row)):
            row[column] = self_loops[node] * np.float32(node_values[node, column]) - mean[column]
        accumulate_rows(row, edge_values, edges, probabilities, indptr[node], indptr[node + 1])
        squared_norm = np.float32(0)
        for column in range(len(row)):
            squared_norm += row[column] * row[column]
        scale = np.float32(FIXED_POINT_ONE / np.sqrt(squared_norm) if squared_norm > 0 else 0)
        for column in range(len(row)):
            value = scale * row[column]
            node_values[node, column] = np.int32(np.rint(value))
            total[node, column] += value
