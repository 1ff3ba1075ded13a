"""Kernel of the copy model's sampler."""

import numpy as np

from hedgerow.core.array_types import Array
from hedgerow.core.jit.decorators import njit_cached
from hedgerow.core.jit.random import draw_integer, draw_uniform


@njit_cached()
def _draw_truncated(cdf: Array, max_value: int, state: Array) -> int:
    """Draw from the distribution with this `cdf`, conditioned on a value of at most `max_value`."""
    max_value = min(max_value, len(cdf) - 1)
    target = draw_uniform(state) * cdf[max_value]
    value = 0
    while value < max_value and cdf[value] <= target:
        value += 1
    return value


@njit_cached()
def append_edges(
    indptr: Array,
    members: Array,
    last_edge: Array,
    start: int,
    n_nodes: int,
    rates: Array,
    cdfs: Array,
    state: Array,
) -> tuple[int, int]:
    """Append edges from `start` on, until done or until a buffer is full. Return the edge count and the node count.

    `rates` are the copy rate, the background fraction and the memory. `cdfs` are those of the old nodes added, the
    new nodes added, and the old nodes of a background edge.
    """
    for edge in range(start, len(indptr) - 1):
        cursor = indptr[edge]
        size = 0
        min_new_nodes = 0
        if min(len(members) - cursor, len(last_edge)) < n_nodes + cdfs.shape[1] + 1:
            return edge, n_nodes
        if draw_uniform(state) < rates[1]:
            old_node_count = _draw_truncated(cdfs[2], n_nodes, state)
            min_new_nodes = int(old_node_count == 0)
        else:
            age = draw_integer(state, edge)
            if rates[2] < np.inf:
                age = min(
                    int(-rates[2] * np.log1p(draw_uniform(state) * np.expm1(-edge / rates[2]))), edge - 1
                )
            seed_start = indptr[edge - 1 - age]
            size = indptr[edge - age] - seed_start
            anchor = draw_integer(state, size)
            for offset in range(size):
                last_edge[members[seed_start + offset]] = edge
                if offset == anchor or draw_uniform(state) < rates[0]:
                    members[cursor] = members[seed_start + offset]
                    cursor += 1
            old_node_count = _draw_truncated(cdfs[0], n_nodes - size, state)
        while old_node_count:
            node = draw_integer(state, n_nodes)
            if last_edge[node] != edge:
                last_edge[node] = edge
                members[cursor] = node
                cursor = cursor + 1
                old_node_count = old_node_count - 1
        for _ in range(min_new_nodes + _draw_truncated(cdfs[1], cdfs.shape[1], state)):
            members[cursor] = n_nodes
            cursor = cursor + 1
            n_nodes = n_nodes + 1
        indptr[edge + 1] = cursor
    return len(indptr) - 1, n_nodes
