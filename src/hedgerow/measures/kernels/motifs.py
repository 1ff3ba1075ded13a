"""Enumeration of connected sets of three and four nodes (the ESU algorithm of Wernicke, 2006).

A *pattern* has one bit for each subset of the nodes (a, b, c, d) that is an edge; see `SUBSETS`.
"""

import numpy as np

from hedgerow.core.array_types import Array, IntArray
from hedgerow.core.jit.decorators import njit_cached, njit_no_allocation
from hedgerow.core.jit.hash_table import get_count

SUBSETS = (
    (0, 1),
    (0, 2),
    (1, 2),
    (0, 1, 2),
    (0, 3),
    (1, 3),
    (2, 3),
    (0, 1, 3),
    (0, 2, 3),
    (1, 2, 3),
    (0, 1, 2, 3),
)
"""The subset of each bit. The first four are those of three nodes."""

IS_PAIR = 1
IN_TRIPLE = 2
IN_QUADRUPLE = 4
"""The flags of a link: its two nodes are an edge, or lie in an edge of size 3 or 4."""

_FLAG_BITS = 3
_FLAG_MASK = 7


@njit_no_allocation
def _toggle_flags(
    node_flags: Array, indptr: IntArray, neighbors: IntArray, link_flags: Array, node: int, depth: int
) -> None:
    for entry in range(indptr[node], indptr[node + 1]):
        node_flags[neighbors[entry]] ^= link_flags[entry] << (_FLAG_BITS * depth)


@njit_no_allocation
def _append_exclusive_neighbors(
    extension: IntArray,
    length: int,
    indptr: IntArray,
    neighbors: IntArray,
    node_flags: Array,
    node: int,
    root: int,
) -> int:
    """Append the neighbors of `node` above `root` that are adjacent to no earlier node of the set."""
    for neighbor in neighbors[indptr[node] : indptr[node + 1]]:
        extension[length] = neighbor
        length += (neighbor > root) & (node_flags[neighbor] == 0)
    return length


@njit_cached()
def count_patterns(
    roots: IntArray,
    size: int,
    indptr: IntArray,
    neighbors: IntArray,
    link_flags: Array,
    codes: IntArray,
    edge_table: Array,
) -> IntArray:
    """Count the connected sets of `size` nodes whose smallest node is in `roots`, by pattern."""
    counts = np.zeros(1 << len(SUBSETS), np.int64)
    # For each node, the flags of its links to a, b and c.
    node_flags = np.zeros(len(codes), np.uint16)
    extension = np.empty(len(codes) + 1, np.int32)
    for a in roots:
        first_length = _append_exclusive_neighbors(extension, 0, indptr, neighbors, node_flags, a, a)
        _toggle_flags(node_flags, indptr, neighbors, link_flags, a, 0)
        for i in range(first_length):
            b = extension[i]
            ab = node_flags[b] & _FLAG_MASK
            second_length = _append_exclusive_neighbors(
                extension, first_length, indptr, neighbors, node_flags, b, a
            )
            _toggle_flags(node_flags, indptr, neighbors, link_flags, b, 1)
            for j in range(i + 1, second_length):
                c = extension[j]
                ac = node_flags[c] & _FLAG_MASK
                bc = node_flags[c] >> _FLAG_BITS
                pattern = (ab & IS_PAIR) | (ac & IS_PAIR) << 1 | (bc & IS_PAIR) << 2
                if ab & ac & bc & IN_TRIPLE:
                    pattern |= get_count(edge_table, codes[a] + codes[b] + codes[c]) << 3
                if size == 3:
                    counts[pattern] += 1
                    continue
                length = _append_exclusive_neighbors(
                    extension, second_length, indptr, neighbors, node_flags, c, a
                )
                _toggle_flags(node_flags, indptr, neighbors, link_flags, c, 2)
                for d in extension[j + 1 : length]:
                    ad = node_flags[d] & _FLAG_MASK
                    bd = node_flags[d] >> _FLAG_BITS & _FLAG_MASK
                    cd = node_flags[d] >> 2 * _FLAG_BITS
                    extended = pattern | (ad & IS_PAIR) << 4 | (bd & IS_PAIR) << 5 | (cd & IS_PAIR) << 6
                    if ab & ad & bd & IN_TRIPLE:
                        extended |= get_count(edge_table, codes[a] + codes[b] + codes[d]) << 7
                    if ac & ad & cd & IN_TRIPLE:
                        extended |= get_count(edge_table, codes[a] + codes[c] + codes[d]) << 8
                    if bc & bd & cd & IN_TRIPLE:
                        extended |= get_count(edge_table, codes[b] + codes[c] + codes[d]) << 9
                    if ab & ac & bc & ad & bd & cd & IN_QUADRUPLE:
                        extended |= get_count(edge_table, codes[a] + codes[b] + codes[c] + codes[d]) << 10
                    counts[extended] += 1
                _toggle_flags(node_flags, indptr, neighbors, link_flags, c, 2)
            _toggle_flags(node_flags, indptr, neighbors, link_flags, b, 1)
        _toggle_flags(node_flags, indptr, neighbors, link_flags, a, 0)
    return counts
