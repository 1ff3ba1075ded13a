"""Subtraction of cliques from a graph whose weights count edges.

A pair is *unambiguous* if its common neighbors form a clique, so that it lies in exactly one maximal clique.
"""

import numpy as np

from hedgerow.core.array_types import Array
from hedgerow.core.jit.decorators import njit_cached, njit_no_allocation
from hedgerow.reconstruction.kernels.adjacency import AdjacencyIndex, find_pair, list_common_neighbors


@njit_no_allocation
def _get_weight(graph: AdjacencyIndex, weights: Array, u: int, v: int) -> int:
    pair_index = find_pair(graph, u, v)
    return weights[pair_index] if pair_index >= 0 else 0


@njit_no_allocation
def _load_pair_neighborhood(
    graph: AdjacencyIndex, weights: Array, pair: int, buffer: Array, clique: Array
) -> int:
    """Fill `clique` with the endpoints of `pair` and its common neighbors of positive weight. Return their number."""
    clique[0] = graph.endpoints[pair, 0]
    clique[1] = graph.endpoints[pair, 1]
    size = 2
    for index in range(list_common_neighbors(graph, clique[0], clique[1], buffer)):
        if weights[buffer[index, 1]] > 0 and weights[buffer[index, 2]] > 0:
            clique[size] = buffer[index, 0]
            size += 1
    return size


@njit_no_allocation
def _is_clique(graph: AdjacencyIndex, weights: Array, clique: Array, size: int) -> bool:
    for i in range(2, size):
        for j in range(i + 1, size):
            if _get_weight(graph, weights, clique[i], clique[j]) == 0:
                return False
    return True


@njit_no_allocation
def _prune_to_clique(
    graph: AdjacencyIndex, weights: Array, clique: Array, node_count: int, buffer: Array
) -> int:
    """Reduce a neighborhood to a maximal clique, greedily by degree within it, and return the size."""
    for i in range(2, node_count):
        buffer[i - 2, 0] = 0
        for j in range(2, i):
            if _get_weight(graph, weights, clique[i], clique[j]):
                buffer[i - 2, 0] += 1
                buffer[j - 2, 0] += 1
    size = 2
    while size < node_count:
        best_index = size
        for index in range(size, node_count):
            if buffer[index - 2, 0] > buffer[best_index - 2, 0]:
                best_index = index
        clique[size], clique[best_index] = clique[best_index], clique[size]
        buffer[best_index - 2, 0] = buffer[size - 2, 0]
        for index in range(node_count - 1, size, -1):
            if _get_weight(graph, weights, clique[size], clique[index]) == 0:
                removed_node = clique[index]
                node_count -= 1
                clique[index] = clique[node_count]
                buffer[index - 2, 0] = buffer[node_count - 2, 0]
                for other in range(size + 1, node_count):
                    buffer[other - 2, 0] -= _get_weight(graph, weights, removed_node, clique[other]) > 0
        size += 1
    return size


@njit_cached()
def extract_cliques(
    graph: AdjacencyIndex, weights: Array, order: Array, buffer: Array, is_forced: bool
) -> tuple[Array, Array]:
    """Subtract a clique at each remaining pair of `order` that is unambiguous or, if `is_forced`, at each one.

    The minimum weight of a clique is subtracted from all its pairs. Return the sizes and the members.
    """
    clique = np.empty(len(buffer) + 2, np.int32)
    sizes = np.zeros(len(order), np.int64)
    members = np.empty(len(clique), np.int32)
    member_count = 0
    for order_index in range(len(order)):
        min_weight = weights[order[order_index]]
        if min_weight == 0:
            continue
        size = _load_pair_neighborhood(graph, weights, order[order_index], buffer, clique)
        if not _is_clique(graph, weights, clique, size):
            if not is_forced:
                continue
            size = _prune_to_clique(graph, weights, clique, size, buffer)
        if member_count + size > len(members):
            members = np.concatenate((members, members))
        for i in range(size):
            members[member_count + i] = clique[i]
            for j in range(i):
                min_weight = min(min_weight, weights[find_pair(graph, clique[i], clique[j])])
        for i in range(size):
            for j in range(i):
                weights[find_pair(graph, clique[i], clique[j])] -= min_weight
        sizes[order_index] = size
        member_count += size
    return sizes, members[:member_count]


@njit_no_allocation
def mark_unambiguous_pairs(
    graph: AdjacencyIndex,
    weights: Array,
    triangles: Array,
    buffer: Array,
    clique: Array,
    is_unambiguous: Array,
) -> None:
    """Set `is_unambiguous` for each unambiguous pair."""
    for pair in range(len(triangles)):
        if is_unambiguous[pair]:
            continue
        size = _load_pair_neighborhood(graph, weights, pair, buffer, clique)
        if _is_clique(graph, weights, clique, size):
            for i in range(size):
                for j in range(i):
                    pair_index = find_pair(graph, clique[i], clique[j])
                    is_unambiguous[pair_index] |= triangles[pair_index] == size - 2
