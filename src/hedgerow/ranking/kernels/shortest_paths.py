"""Distance sums and betweenness from a set of sources."""

import numpy as np

from hedgerow.core.algorithms.breadth_first_search import expand_frontier
from hedgerow.core.array_types import Array
from hedgerow.core.jit.decorators import njit_cached
from hedgerow.core.jit.intrinsics import popcount

_PATH_COUNT_BASE = 1e100


@njit_cached()
def sum_distances(
    sources: Array, lanes: Array, item_indptr: Array, links: Array, link_indptr: Array, items: Array
) -> Array:
    """Return for each item the sums of d and of 1/d over the sources, by one bit-parallel search.

    Each source has one of 64 `lanes` (bits). Sources that share a lane must lie in different components.
    """
    n_items = len(item_indptr) - 1
    n_links = len(link_indptr) - 1
    item_words = np.zeros((n_items, 2), np.uint64)
    link_words = np.zeros((n_links, 2), np.uint64)
    frontier = np.zeros(n_items + 1, np.int32)
    link_frontier = np.zeros(n_links + 1, np.int32)
    sums = np.zeros((2, n_items))
    frontier_size = len(sources)
    distance = 0
    for index in range(frontier_size):
        item = sources[index]
        frontier[index] = item
        item_words[item, 0] = item_words[item, 1] = np.uint64(1) << np.uint64(lanes[index])
    while frontier_size:
        n_links_reached, _ = expand_frontier(
            frontier[:frontier_size], item_words, item_indptr, links, link_words, link_frontier
        )
        frontier_size, _ = expand_frontier(
            link_frontier[:n_links_reached], link_words, link_indptr, items, item_words, frontier
        )
        distance += 1
        for item in frontier[:frontier_size]:
            source_count = popcount(item_words[item, 1])
            sums[0, item] += source_count * distance
            sums[1, item] += source_count / distance
    return sums


@njit_cached()
def accumulate_dependencies(sources: Array, indptr: Array, neighbours: Array) -> Array:
    """Return for each node the fractions of the shortest paths from the sources that pass through it (Brandes).

    The number of paths is ``path_counts * _PATH_COUNT_BASE**exponents``, since it can overflow a float.
    """
    n_nodes = len(indptr) - 1
    dependencies_by_node = np.zeros(n_nodes)
    path_counts = np.zeros(n_nodes)
    coefficients = np.zeros(n_nodes)
    queue = np.zeros(n_nodes, np.int32)
    depths = np.zeros(n_nodes, np.int32)
    exponents = np.zeros(n_nodes, np.int32)
    for source in sources:
        queue[0] = source
        depths[source] = 1
        path_counts[source] = 1.0
        exponents[source] = 0
        head = 0
        tail = 1
        while head < tail:
            node = queue[head]
            head += 1
            if path_counts[node] > _PATH_COUNT_BASE:
                path_counts[node] = path_counts[node] / _PATH_COUNT_BASE
                exponents[node] = exponents[node] + 1
            depth = depths[node] + 1
            path_count = path_counts[node]
            exponent = exponents[node]
            for neighbour in neighbours[indptr[node] : indptr[node + 1]]:
                if depths[neighbour] == 0:
                    queue[tail] = neighbour
                    depths[neighbour] = depth
                    path_counts[neighbour] = path_count
                    exponents[neighbour] = exponent
                    tail += 1
                elif depths[neighbour] == depth:
                    if exponents[neighbour] == exponent:
                        path_counts[neighbour] += path_count
                    else:
                        max_exponent = max(exponent, exponents[neighbour])
                        path_counts[neighbour] = path_counts[neighbour] * _PATH_COUNT_BASE ** (
                            exponents[neighbour] - max_exponent
                        ) + path_count * _PATH_COUNT_BASE ** (exponent - max_exponent)
                        exponents[neighbour] = max_exponent
        for index in range(tail - 1, 0, -1):
            node = queue[index]
            successor_sum = 0.0
            depth = depths[node] + 1
            exponent = exponents[node]
            for neighbour in neighbours[indptr[node] : indptr[node + 1]]:
                if depths[neighbour] == depth:
                    successor_sum += (
                        coefficients[neighbour]
                        if exponents[neighbour] == exponent
                        else coefficients[neighbour] * _PATH_COUNT_BASE ** (exponent - exponents[neighbour])
                    )
            dependencies_by_node[node] += path_counts[node] * successor_sum
            coefficients[node] = 1 / path_counts[node] + successor_sum
        for index in range(tail):
            depths[queue[index]] = 0
    return dependencies_by_node
