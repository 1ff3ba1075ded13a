"""Kernels of the blockmodel sampler: a cluster for each part of an edge's profile, then members for it."""

import numpy as np

from hedgerow.core.array_types import Array
from hedgerow.core.jit.decorators import njit_cached, njit_no_allocation
from hedgerow.core.jit.random import draw_integer, draw_uniform

_MAX_REJECTIONS = 20
_METROPOLIS_SWEEPS = 30


@njit_no_allocation
def _draw_weighted_index(cumulative_weights: Array, start: int, stop: int, state: Array) -> int:
    """Draw an index from [`start`, `stop`) by binary search in cumulative weights that begin with 0."""
    target = cumulative_weights[start] + draw_uniform(state) * (
        cumulative_weights[stop] - cumulative_weights[start]
    )
    while stop - start > 1:
        middle = (start + stop) // 2
        start, stop = (middle, stop) if cumulative_weights[middle] <= target else (start, middle)
    return start


@njit_no_allocation
def _assign_clusters(
    part_sizes: Array, powers: Array, volumes: Array, cluster_sizes: Array, clusters: Array, state: Array
) -> None:
    """Assign distinct clusters to the parts, with probability ∝ Π volume^size. Clusters are sorted by decreasing size.

    Rejection sampling is exact. It fails where the parts need nearly every cluster; a Metropolis chain then runs.
    """
    for _ in range(_MAX_REJECTIONS):
        is_distinct = True
        for j in range(len(part_sizes)):
            clusters[j] = _draw_weighted_index(powers[part_sizes[j]], 0, len(volumes), state)
            for i in range(j):
                is_distinct &= clusters[i] != clusters[j]
        if is_distinct:
            return
    for j in range(len(part_sizes)):
        clusters[j] = j
    for _ in range(_METROPOLIS_SWEEPS * len(part_sizes)):
        j = occupant = draw_integer(state, len(part_sizes))
        old = clusters[j]
        new = _draw_weighted_index(powers[part_sizes[j]], 0, len(volumes), state)
        for i in range(len(part_sizes)):
            occupant = i if clusters[i] == new else occupant
        odds = (volumes[old] / volumes[new]) ** part_sizes[occupant] * (
            cluster_sizes[old] >= part_sizes[occupant]
        )
        if occupant == j or draw_uniform(state) < odds:
            clusters[occupant] = old
            clusters[j] = new


@njit_cached()
def fill_edges(
    indptr: Array,
    profile_indices: Array,
    profile_indptr: Array,
    part_sizes: Array,
    powers: Array,
    volumes: Array,
    cluster_sizes: Array,
    cluster_starts: Array,
    cumulative_weights: Array,
    members: Array,
    state: Array,
) -> None:
    """Draw the members of edges with these profiles; the empty profile draws from all nodes.

    Cluster l contains the nodes from ``cluster_starts[l]``. ``powers[p]`` is the cumulative sum of volume^p.
    """
    n = len(cumulative_weights) - 1
    last_edge = np.zeros(n, np.int64)
    clusters = np.zeros(len(volumes), np.int64)
    for edge in range(len(profile_indices)):
        profile = part_sizes[
            profile_indptr[profile_indices[edge]] : profile_indptr[profile_indices[edge] + 1]
        ]
        incidence = indptr[edge]
        _assign_clusters(profile, powers, volumes, cluster_sizes, clusters, state)
        for j in range(max(len(profile), 1)):
            start = 0
            stop = n
            member_count = indptr[edge + 1] - incidence
            if len(profile):
                start = cluster_starts[clusters[j]]
                stop = cluster_starts[clusters[j] + 1]
                member_count = profile[j]
            for _ in range(member_count):
                node = _draw_weighted_index(cumulative_weights, start, stop, state)
                rejection_count = 0
                while last_edge[node] == edge + 1:
                    rejection_count += 1
                    node = (
                        _draw_weighted_index(cumulative_weights, start, stop, state)
                        if rejection_count < 200
                        else start + draw_integer(state, stop - start)
                    )
                last_edge[node] = edge + 1
                members[incidence] = node
                incidence += 1
