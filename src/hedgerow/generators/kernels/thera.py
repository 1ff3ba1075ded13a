"""Kernel of THera."""

import numpy as np

from hedgerow.core.array_types import Array, FloatArray, IntArray
from hedgerow.core.jit.decorators import njit_cached
from hedgerow.core.jit.hash_table import add_count
from hedgerow.core.jit.random import draw_integer, draw_uniform

_MAX_ATTEMPTS = 100


@njit_cached()
def generate_edges(
    creators: IntArray,
    levels: IntArray,
    max_sizes: IntArray,
    real_sizes: IntArray,
    level_starts: IntArray,
    cumulative_weights: FloatArray,
    community_size: int,
    p: float,
    edge_counts: IntArray,
    codes: IntArray,
    state: Array,
) -> tuple[IntArray, IntArray]:
    """Return the sizes and members of one edge for each of `creators`. A size of 0 marks a persistent duplicate."""
    sizes = np.zeros(len(creators), dtype=np.int64)
    members = np.empty(1024, dtype=np.int64)
    incidence_count = 0
    is_selected = np.zeros(len(codes), dtype=np.bool_)
    for edge, creator in enumerate(creators):
        community_start = 1 + (creator - 1) // community_size * community_size
        peer_count = min(community_start + community_size, len(codes)) - community_start
        for _ in range(_MAX_ATTEMPTS):
            size = min(real_sizes[draw_integer(state, len(real_sizes))], max_sizes[edge])
            if incidence_count + size > len(members):
                members = np.concatenate((members, np.empty(len(members) + size, dtype=np.int64)))
            local_count = min(size, peer_count - 1) if draw_uniform(state) < p else 0
            node = creator
            member_count = 0
            key = 0
            rejection_count = 0
            while member_count < size:
                if is_selected[node]:
                    rejection_count += 1
                else:
                    members[incidence_count + member_count] = node
                    is_selected[node] = True
                    rejection_count = 0
                    member_count = member_count + 1
                    key = key + codes[node]
                if member_count < local_count:
                    node = community_start + draw_integer(state, peer_count)
                elif rejection_count > _MAX_ATTEMPTS:  # The preferred levels are exhausted.
                    node = draw_integer(state, level_starts[levels[edge] + 1])
                else:
                    level = 0
                    threshold = draw_uniform(state) * cumulative_weights[levels[edge]]
                    while cumulative_weights[level] < threshold:
                        level += 1
                    node = level_starts[level] + draw_integer(
                        state, level_starts[level + 1] - level_starts[level]
                    )
            for node in members[incidence_count : incidence_count + size]:
                is_selected[node] = False
            if add_count(edge_counts, key, 1) == 1:
                sizes[edge] = size
                incidence_count = incidence_count + size
                break
    return sizes, members[:incidence_count]
