"""One level of the search for patterns: the extensions of node sets."""

import math

import numpy as np

from hedgerow.core.array_types import Array, FloatArray, IntArray
from hedgerow.core.jit.decorators import njit_cached
from hedgerow.patterns.kernels.splits import (
    MAX_LOG_P,
    SPLIT_STEPS,
    StratifiedEdges,
    evaluate_split,
    find_containing_edges,
)

_CLOSURE_ERROR_RATE = 0.01
"""Bound on the probability that any node joins a set's closure by coincidence."""

_OUTPUT_STEPS = 100
"""The cost of storing one extension, in steps. It makes the step budget a bound on memory too."""


@njit_cached()
def extend_sets(
    indices: IntArray,
    data: StratifiedEdges,
    sets: IntArray,
    min_count: int,
    max_length: int,
    max_steps: int,
) -> tuple[IntArray, FloatArray, Array, int]:
    """Extend the rows `indices` of `sets` by each node that occurs with them in at least `min_count` edges.

    Two or more nodes that significantly occur in all the edges of a set are its closure, and are added together.

    Returns
    -------
    extensions : ndarray of shape (n, 4)
        The row of `sets`, the added node, the count, and whether the node is in the closure.
    statistics : ndarray of shape (n, 2)
        The expected count and the log p-value, for the split into the set and the node.
    edge_hashes : ndarray of shape (n,)
        Equal for extensions that lie in the same edges.
    steps : int
        More than `max_steps` if the search stopped early.
    """
    ranked = data.ranked
    node_count = len(data.node_counts)
    size = sets.shape[1]
    capacity = max_steps // _OUTPUT_STEPS + node_count + 1
    extensions = np.empty((capacity, 4), np.int32)
    statistics = np.empty((capacity, 2))
    edge_hashes = np.empty(capacity, np.uint64)
    counts = np.zeros(node_count, np.int64)
    hashes = np.zeros(node_count, np.uint64)
    neighbors = np.empty(node_count, np.int32)
    edges = np.empty(len(data.strata), np.int32)
    set_counts = np.empty(len(data.max_sizes))
    max_closure_log_p = min(math.log(_CLOSURE_ERROR_RATE / max(node_count, 1)), MAX_LOG_P)
    row_count = steps = 0
    for index in indices:
        if steps > max_steps:
            break
        nodes = sets[index]
        edge_count, search_steps = find_containing_edges(data, nodes, edges, set_counts)
        steps += search_steps
        neighbor_count = 0
        for edge in edges[:edge_count]:
            steps += ranked.starts[edge + 1] - ranked.starts[edge]
            for node in ranked.members[ranked.starts[edge] : ranked.starts[edge + 1] - 1]:
                if counts[node] == 0:
                    neighbors[neighbor_count] = node
                    neighbor_count += 1
                    hashes[node] = 0
                counts[node] += data.multiplicities[edge]
                hashes[node] += data.codes[edge]
        set_count = counts[nodes[0]]
        for node in nodes:
            counts[node] = 0
        first_row = row_count
        closure_size = 0
        for slot in range(neighbor_count):
            node = neighbors[slot]
            count = counts[node]
            counts[node] = 0
            # A pair is reported from its rarer member only.
            is_mirrored = size == 1 and node > nodes[0]
            if count < min_count or (is_mirrored and count < set_count):
                continue
            expected, log_p = evaluate_split(
                data,
                float(count),
                nodes,
                neighbors[slot : slot + 1],
                set_counts,
                data.node_counts[node],
                True,
            )
            steps += SPLIT_STEPS
            if size > 1 and log_p > MAX_LOG_P:
                continue
            is_in_closure = count == set_count and log_p <= max_closure_log_p
            closure_size += is_in_closure
            extensions[row_count] = np.int32(index), node, np.int32(count), np.int32(is_in_closure)
            statistics[row_count] = expected, log_p
            edge_hashes[row_count] = hashes[node]
            row_count += 1
            steps += _OUTPUT_STEPS
        if closure_size == 1 or size + closure_size > max_length:
            extensions[first_row:row_count, 3] = 0
    return extensions[:row_count].copy(), statistics[:row_count].copy(), edge_hashes[:row_count].copy(), steps
