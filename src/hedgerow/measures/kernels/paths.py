"""Kernels of distances and of time-respecting reachability."""

import numpy as np

from hedgerow.core.algorithms.breadth_first_search import expand_frontier
from hedgerow.core.array_types import BoolArray, FloatArray, IntArray
from hedgerow.core.jit.decorators import njit_cached
from hedgerow.core.jit.intrinsics import popcount


@njit_cached()
def search_distances(
    sources: IntArray, item_indptr: IntArray, links: IntArray, link_indptr: IntArray, items: IntArray
) -> FloatArray:
    """Return the distance from each of at most 64 sources to each item, by bit-parallel breadth-first search."""
    item_count = len(item_indptr) - 1
    distances = np.full((len(sources), item_count), np.inf)
    item_words = np.zeros((item_count, 2), np.uint64)
    link_words = np.zeros((len(link_indptr) - 1, 2), np.uint64)
    frontier = np.zeros(item_count + 1, np.int32)
    link_frontier = np.zeros(len(link_indptr), np.int32)
    frontier_size = len(sources)
    for lane, item in enumerate(sources):
        frontier[lane] = item
        item_words[item, 0] = item_words[item, 1] = np.uint64(1) << np.uint64(lane)
    distance = 0
    while frontier_size:
        for item in frontier[:frontier_size]:
            word = item_words[item, 1]
            while word:
                lower_bits = word - np.uint64(1)
                distances[popcount(~word & lower_bits), item] = distance
                word &= lower_bits
        link_count, _ = expand_frontier(
            frontier[:frontier_size], item_words, item_indptr, links, link_words, link_frontier
        )
        frontier_size, _ = expand_frontier(
            link_frontier[:link_count], link_words, link_indptr, items, item_words, frontier
        )
        distance += 1
    return distances


@njit_cached()
def propagate_through_tails(
    is_reached: BoolArray,
    missing_counts: IntArray,
    node_indptr: IntArray,
    edges: IntArray,
    head_indptr: IntArray,
    heads: IntArray,
) -> None:
    """Mark the head of each edge once its count of missing tail members falls to 0."""
    stack = np.empty(len(is_reached), np.int64)
    sources = np.flatnonzero(is_reached)
    stack[: len(sources)] = sources
    stack_size = len(sources)
    while stack_size:
        stack_size -= 1
        node = stack[stack_size]
        for edge in edges[node_indptr[node] : node_indptr[node + 1]]:
            missing_counts[edge] -= 1
            if missing_counts[edge] != 0:
                continue
            for target in heads[head_indptr[edge] : head_indptr[edge + 1]]:
                if not is_reached[target]:
                    is_reached[target] = True
                    stack[stack_size] = target
                    stack_size += 1


@njit_cached()
def find_arrival_edges(
    indptr: IntArray, members: IntArray, time_ranks: IntArray, source: int, node_count: int
) -> IntArray:
    """Return the first edge by which a time-respecting path from `source` reaches each node, or -1."""
    arrival_edges = np.full(node_count, -1)
    arrival_ranks = np.full(node_count, len(indptr))
    arrival_ranks[source] = -1
    for edge in range(len(indptr) - 1):
        is_active = False
        for node in members[indptr[edge] : indptr[edge + 1]]:
            is_active |= arrival_ranks[node] < time_ranks[edge]
        if is_active:
            for node in members[indptr[edge] : indptr[edge + 1]]:
                if arrival_edges[node] < 0:
                    arrival_edges[node] = edge
                    arrival_ranks[node] = min(arrival_ranks[node], time_ranks[edge])
    return arrival_edges
