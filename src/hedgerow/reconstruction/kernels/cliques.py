"""Clique searches on bitsets.

Nodes are indexed by ascending degree, and each clique is found from its first member. A search so covers only that
node's forward neighbors, ``neighbors[forward_starts[v]:indptr[v + 1]]``, of which even a hub has few.
"""

import numpy as np

from hedgerow.core.array_types import Array
from hedgerow.core.jit.decorators import njit_cached, njit_no_allocation
from hedgerow.core.jit.intrinsics import popcount


@njit_no_allocation
def _pop_lowest_bit(bits: Array) -> int:
    """Clear the lowest set bit and return its index, or −1 if the bitset is empty."""
    for word in range(len(bits)):
        if bits[word]:
            lowest = bits[word] & -bits[word]
            bits[word] ^= lowest
            return 64 * word + popcount(lowest - 1)  # type: ignore[no-any-return]
    return -1


@njit_no_allocation
def _build_neighborhood_bitsets(
    indptr: Array,
    forward_starts: Array,
    neighbors: Array,
    v: int,
    start: int,
    entry_by_node: Array,
    adjacency: Array,
) -> tuple[int, bool]:
    """Fill `adjacency` with a bitset over the forward neighbors of `v`, for each neighbor from `start` on.

    Forward neighbors come first. Return the work done, and False as soon as a backward neighbor is adjacent to all.
    """
    forward_degree = indptr[v + 1] - forward_starts[v]
    work = 0
    for index in range(forward_starts[v], indptr[v + 1]):
        entry_by_node[neighbors[index]] = index
    for index in range(start, indptr[v + 1]):
        row = index - forward_starts[v] if index >= forward_starts[v] else forward_degree + index - start
        adjacent_count = 0
        work += indptr[neighbors[index] + 1] - forward_starts[neighbors[index]]
        for second_index in range(forward_starts[neighbors[index]], indptr[neighbors[index] + 1]):
            column = entry_by_node[neighbors[second_index]] - forward_starts[v]
            if 0 <= column < forward_degree:
                adjacent_count += 1
                adjacency[row, column >> 6] |= 1 << (column & 63)
                if row < forward_degree:
                    adjacency[column, row >> 6] |= 1 << (row & 63)
        if adjacent_count == forward_degree:
            return work // 8, False
    return work // 8, True


@njit_no_allocation
def _select_branches(adjacency: Array, candidates: Array, excluded: Array, out: Array) -> None:
    """Fill `out` with the candidates that are not adjacent to the pivot, the node adjacent to most candidates."""
    pivot = 0
    max_adjacent_count = -1
    index = 0
    for word in range(len(candidates)):
        out[word] = candidates[word]
    while (node := excluded[index] if index < len(excluded) else _pop_lowest_bit(out)) >= 0:
        index = index + 1
        adjacent_count = 0
        for word in range(len(candidates)):
            adjacent_count += popcount(adjacency[node, word] & candidates[word])
        if adjacent_count > max_adjacent_count:
            pivot = node
            max_adjacent_count = adjacent_count
    for word in range(len(candidates)):
        out[word] = candidates[word] & ~adjacency[pivot, word]


@njit_cached()
def enumerate_maximal_cliques(
    indptr: Array, forward_starts: Array, neighbors: Array, budget: int, sizes: Array, members: Array
) -> tuple[Array, bool]:
    """Count the maximal cliques of each size (Bron–Kerbosch with pivoting), and return whether the count is complete.

    Unless `members` is empty, also write the cliques to `sizes` and `members`.
    """
    max_forward_degree = 0
    for v in range(len(forward_starts)):
        max_forward_degree = max(max_forward_degree, indptr[v + 1] - forward_starts[v])
    size_counts = np.zeros(max_forward_degree + 2, np.int64)
    entry_by_node = np.zeros(len(forward_starts), np.int64) - 1
    clique = np.zeros(max_forward_degree + 2, np.int64)
    excluded_indptr = np.zeros(max_forward_degree + 3, np.int64)
    clique_count = member_count = 0
    for v in range(len(forward_starts)):
        forward_degree = indptr[v + 1] - forward_starts[v]
        degree = indptr[v + 1] - indptr[v]
        if forward_degree == 0:
            continue
        word_count = (forward_degree + 63) >> 6
        adjacency = np.zeros((degree, word_count), np.int64)
        work, can_be_maximal = _build_neighborhood_bitsets(
            indptr, forward_starts, neighbors, v, indptr[v], entry_by_node, adjacency
        )
        budget -= work
        if not can_be_maximal:
            continue
        # At each depth: the candidates, those to branch on, and a segment of `excluded`.
        candidates = np.zeros((forward_degree + 1, word_count), np.int64)
        branches = np.zeros((forward_degree + 1, word_count), np.int64)
        excluded = np.empty(degree * (forward_degree + 1), np.int64)
        for node in range(forward_degree):
            candidates[0, node >> 6] |= 1 << (node & 63)
        for node in range(forward_degree, degree):
            excluded[node - forward_degree] = node
        depth = 0
        excluded_indptr[1] = degree - forward_degree
        _select_branches(adjacency, candidates[0], excluded[: excluded_indptr[1]], branches[0])
        while depth >= 0:
            node = _pop_lowest_bit(branches[depth])
            if node < 0:
                depth -= 1
                continue
            clique[depth] = node
            candidate_count = 0
            candidates[depth, node >> 6] ^= 1 << (node & 63)
            for word in range(word_count):
                candidates[depth + 1, word] = candidates[depth, word] & adjacency[node, word]
                candidate_count += popcount(candidates[depth + 1, word])
            excluded[excluded_indptr[depth + 1]] = node
            excluded_end = excluded_indptr[depth + 1] = excluded_indptr[depth + 1] + 1
            for index in range(excluded_indptr[depth], excluded_indptr[depth + 1]):
                excluded[excluded_end] = excluded[index]
                excluded_end += (adjacency[excluded[index], node >> 6] >> (node & 63)) & 1
            budget -= 8 + excluded_end - excluded_indptr[depth] + candidate_count * word_count // 8
            if budget < 0:
                return size_counts, False
            if candidate_count:
                depth += 1
                excluded_indptr[depth + 1] = excluded_end
                _select_branches(
                    adjacency,
                    candidates[depth],
                    excluded[excluded_indptr[depth] : excluded_end],
                    branches[depth],
                )
            elif excluded_end == excluded_indptr[depth + 1]:
                size_counts[depth + 2] += 1
                if len(members):
                    if member_count + depth + 2 > len(members):
                        return size_counts, False
                    sizes[clique_count] = depth + 2
                    members[member_count] = v
                    for index in range(depth + 1):
                        members[member_count + 1 + index] = neighbors[forward_starts[v] + clique[index]]
                    clique_count = clique_count + 1
                    member_count = member_count + depth + 2
    return size_counts, True


@njit_no_allocation
def _color_greedily(adjacency: Array, candidates: Array, scratch: Array, order: Array) -> int:
    """Color the candidates greedily. Fill `order` with (node, color) by ascending color, and return their number."""
    colored_count = color = 0
    for word in range(len(candidates)):
        scratch[0, word] = candidates[word]
    while True:
        previous_count = colored_count
        color = color + 1
        for word in range(len(candidates)):
            scratch[1, word] = scratch[0, word]
        node = _pop_lowest_bit(scratch[1])
        while node >= 0:
            scratch[0, node >> 6] ^= 1 << (node & 63)
            for word in range(len(candidates)):
                scratch[1, word] &= ~adjacency[node, word]
            order[colored_count, 0] = node
            order[colored_count, 1] = color
            colored_count = colored_count + 1
            node = _pop_lowest_bit(scratch[1])
        if colored_count == previous_count:
            return colored_count


@njit_cached()
def find_clique_number(
    indptr: Array, forward_starts: Array, neighbors: Array, budget: int, max_size: int
) -> tuple[int, bool]:
    """Return the size of the largest clique found, at least `max_size`, and whether the search was complete.

    Branch and bound with the coloring bound of Tomita and Seki.
    """
    entry_by_node = np.zeros(len(forward_starts), np.int64) - 1
    for v in range(len(forward_starts) - 1, -1, -1):
        forward_degree = indptr[v + 1] - forward_starts[v]
        if forward_degree < max_size:
            continue
        word_count = (forward_degree + 63) >> 6
        adjacency = np.zeros((forward_degree, word_count), np.int64)
        candidates = np.zeros((forward_degree + 1, word_count), np.int64)
        budget -= _build_neighborhood_bitsets(
            indptr, forward_starts, neighbors, v, forward_starts[v], entry_by_node, adjacency
        )[0]
        order = np.empty((forward_degree + 1, forward_degree, 2), np.int32)
        remaining_counts = np.zeros(forward_degree + 1, np.int64)
        scratch = np.zeros((2, word_count), np.int64)
        for node in range(forward_degree):
            candidates[0, node >> 6] |= 1 << (node & 63)
        depth = 0
        remaining_counts[0] = _color_greedily(adjacency, candidates[0], scratch, order[0])
        while depth >= 0:
            if budget < 0:
                return max_size, False
            remaining_counts[depth] -= 1
            if (
                remaining_counts[depth] < 0
                or depth + 1 + order[depth, remaining_counts[depth], 1] <= max_size
            ):
                depth -= 1
                continue
            node = order[depth, remaining_counts[depth], 0]
            candidates[depth, node >> 6] ^= 1 << (node & 63)
            for word in range(word_count):
                candidates[depth + 1, word] = candidates[depth, word] & adjacency[node, word]
            depth += 1
            max_size = max(max_size, depth + 1)
            remaining_counts[depth] = _color_greedily(adjacency, candidates[depth], scratch, order[depth])
            budget -= 8 + remaining_counts[depth] * word_count
    return max_size, True
