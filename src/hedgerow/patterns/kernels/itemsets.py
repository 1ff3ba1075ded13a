"""Depth-first enumeration of frequent itemsets.

A set is extended only by nodes of lower rank. While its edges are sparse, that is one pass over the members before
each occurrence (LCM: Uno, Kiyomi and Arimura, 2004). Once they are dense, its whole subtree is mined on bitsets
(Eclat: Zaki, 2000), where a node that lies in all the edges of a set doubles the output without a search.

The output has a row (parent row, added rank, count, size) for each itemset. A singleton's parent is -1.
"""

import numpy as np

from hedgerow.core.array_types import Array, IntArray
from hedgerow.core.jit.decorators import njit_cached, njit_no_allocation
from hedgerow.core.jit.intrinsics import popcount
from hedgerow.patterns.kernels.ranked_edges import SENTINEL, RankedEdges

OVERFLOW = -1
"""The row count of a search whose output does not fit."""

_MIN_BITSET_DENSITY = 1 / 32
_MIN_NODE_BITSET_SUPPORT = 1 / 6
"""The subtree of a node in this fraction of the edges is mined on bitsets of all edges, with no pass over members."""

_MAX_DEPTH = 32
"""An itemset of this size has more subsets than any output can hold."""

_PARENT, _NODE, _COUNT, _SIZE = range(4)


@njit_no_allocation
def _append_extensions(
    output: IntArray, row_count: int, start: int, stop: int, node: int, count: int, max_length: int
) -> int:
    """Append each of the rows from `start` to `stop` that is shorter than `max_length`, extended by `node`."""
    for parent in range(start, stop):
        size = output[parent, _SIZE]
        if size < max_length:
            if row_count == len(output) or size == _MAX_DEPTH - 1:
                return OVERFLOW
            output[row_count, _PARENT] = parent
            output[row_count, _NODE] = node
            output[row_count, _COUNT] = count
            output[row_count, _SIZE] = size + 1
            row_count += 1
    return row_count


@njit_no_allocation
def _mine_bitsets(
    output: IntArray,
    row_count: int,
    root: int,
    bitsets: Array,
    items: IntArray,
    item_count: int,
    stack: IntArray,
    min_count: int,
    max_length: int,
) -> int:
    """Append the extensions of row `root` by the first `item_count` rows (rank, count) of `items`.

    The later rows of `items` and `bitsets` are workspace. A frame of `stack` holds the range of items that are
    left to try, and the range of output rows that they extend.
    """
    word_count = bitsets.shape[1]
    stack[0, 0], stack[0, 1], stack[0, 2], stack[0, 3] = 0, item_count, root, root + 1
    depth = 0
    while depth >= 0:
        item, item_stop = stack[depth, 0], stack[depth, 1]
        if item == item_stop:
            depth -= 1
            continue
        stack[depth, 0] += 1
        count = items[item, 1]
        first_row = row_count
        row_count = _append_extensions(
            output, row_count, stack[depth, 2], stack[depth, 3], items[item, 0], count, max_length
        )
        if row_count == OVERFLOW:
            return OVERFLOW
        if output[first_row, _SIZE] == max_length:
            continue
        child_stop = item_stop
        item_bits = bitsets[item]
        for other in range(item + 1, item_stop):
            other_bits, joint_bits = bitsets[other], bitsets[child_stop]
            joint_count = 0
            for word in range(word_count):
                joint = item_bits[word] & other_bits[word]
                joint_bits[word] = joint
                joint_count += popcount(joint)
            if joint_count == count:
                row_count = _append_extensions(
                    output, row_count, first_row, row_count, items[other, 0], count, max_length
                )
                if row_count == OVERFLOW:
                    return OVERFLOW
            elif joint_count >= min_count:
                items[child_stop, 0], items[child_stop, 1] = items[other, 0], joint_count
                child_stop += 1
        if child_stop > item_stop:
            # The subsets that keep the first member, and so belong to this output, are too many already.
            if 1 << output[first_row, _SIZE] > len(output):
                return OVERFLOW
            depth += 1
            stack[depth, 0], stack[depth, 1] = item_stop, child_stop
            stack[depth, 2], stack[depth, 3] = first_row, row_count
    return row_count


@njit_cached()
def build_node_bitsets(ranked: RankedEdges) -> Array:
    """Return the edges of each of the most frequent nodes, as a row of bits."""
    edge_count = len(ranked.starts) - 1
    node_count = np.count_nonzero(np.diff(ranked.node_indptr) >= _MIN_NODE_BITSET_SUPPORT * edge_count)
    bitsets = np.zeros((node_count, (edge_count + 63) // 64), np.uint64)
    for rank in range(node_count):
        for edge in ranked.edges[ranked.node_indptr[rank] : ranked.node_indptr[rank + 1]]:
            bitsets[rank, edge >> 6] |= np.uint64(1) << np.uint64(edge & 63)
    return bitsets


@njit_cached()
def _allocate_workspace(item_count: int, word_count: int) -> tuple[Array, IntArray]:
    """Return the `bitsets` and `items` of `_mine_bitsets`."""
    row_count = item_count * min(item_count, _MAX_DEPTH) + 1
    return np.empty((row_count, word_count), np.uint64), np.empty((row_count, 2), np.int32)


@njit_cached()
def _intersect_node_bitsets(node_bitsets: Array, rank: int, min_count: int) -> tuple[Array, IntArray, int]:
    """Return the `bitsets`, `items` and `item_count` of `_mine_bitsets` for the singleton `rank`."""
    word_count = node_bitsets.shape[1]
    counts = np.zeros(rank, np.int32)
    for other in range(rank):
        for word in range(word_count):
            counts[other] += popcount(node_bitsets[rank, word] & node_bitsets[other, word])
    item_count = int(np.count_nonzero(counts >= min_count))
    bitsets, items = _allocate_workspace(item_count, word_count)
    for slot, other in enumerate(np.argsort(counts)[rank - item_count :]):
        items[slot, 0], items[slot, 1] = other, counts[other]
        for word in range(word_count):
            bitsets[slot, word] = node_bitsets[rank, word] & node_bitsets[other, word]
    return bitsets, items, item_count


@njit_cached()
def mine_subtrees(
    ranks: IntArray, ranked: RankedEdges, node_bitsets: Array, min_count: int, max_length: int, capacity: int
) -> tuple[IntArray, bool]:
    """Return the itemsets whose highest rank is one of `ranks`, and whether they fit in `capacity` rows."""
    members = ranked.members
    node_count = len(ranked.node_indptr) - 1
    output = np.empty((capacity, 4), np.int32)
    no_rows = output[:0].copy()
    if len(ranks) > capacity:
        return no_rows, False
    pending = []
    for row, rank in enumerate(ranks):
        occurrences = ranked.offsets[ranked.node_indptr[rank] : ranked.node_indptr[rank + 1]]
        output[row] = -1, rank, len(occurrences), 1
        pending.append((row, occurrences))
    row_count = len(ranks)
    counts = np.zeros(node_count, np.int32)
    neighbors = np.empty(node_count + 1, np.int32)
    frequent = np.empty(node_count + 1, np.int32)
    slots = np.full(node_count, -1, np.int64)
    stack = np.empty((_MAX_DEPTH, 4), np.int64)
    while pending:
        row, occurrences = pending.pop()
        if output[row, _SIZE] == max_length:
            continue
        if row < len(ranks) and ranks[row] < len(node_bitsets):
            bitsets, items, item_count = _intersect_node_bitsets(node_bitsets, ranks[row], min_count)
            row_count = _mine_bitsets(
                output, row_count, row, bitsets, items, item_count, stack, min_count, max_length
            )
            if row_count == OVERFLOW:
                return no_rows, False
            continue
        neighbor_count = 0
        for offset in occurrences:
            while members[offset - 1] != SENTINEL:
                offset -= 1
                node = np.uint32(members[offset])
                neighbors[neighbor_count] = node
                neighbor_count += counts[node] == 0
                counts[node] += 1
        item_count = incidence_count = 0
        for node in neighbors[:neighbor_count]:
            if counts[node] >= min_count:
                frequent[item_count] = node
                item_count += 1
                incidence_count += counts[node]
            else:
                counts[node] = 0
        nodes = frequent[:item_count]
        if item_count == 1 or output[row, _SIZE] + 1 == max_length:
            for node in nodes:
                row_count = _append_extensions(
                    output, row_count, row, row + 1, node, counts[node], max_length
                )
                if row_count == OVERFLOW:
                    return no_rows, False
        elif incidence_count > _MIN_BITSET_DENSITY * item_count * len(occurrences):
            bitsets, items = _allocate_workspace(item_count, (len(occurrences) + 63) // 64)
            bitsets[:item_count] = 0
            # Rare items come first, which keeps the subtrees small.
            for slot, node in enumerate(nodes[np.argsort(counts[nodes])]):
                slots[node] = slot
                items[slot] = node, counts[node]
            for index, offset in enumerate(occurrences):
                bit = np.uint64(1) << np.uint64(index & 63)
                while members[offset - 1] != SENTINEL:
                    offset -= 1
                    if slots[members[offset]] >= 0:
                        bitsets[slots[members[offset]], index >> 6] |= bit
            row_count = _mine_bitsets(
                output, row_count, row, bitsets, items, item_count, stack, min_count, max_length
            )
            if row_count == OVERFLOW:
                return no_rows, False
        elif item_count:
            child_occurrences = np.empty(incidence_count, np.int64)
            start = 0
            for node in nodes:
                pending.append((row_count, child_occurrences[start : start + counts[node]]))
                row_count = _append_extensions(
                    output, row_count, row, row + 1, node, counts[node], max_length
                )
                if row_count == OVERFLOW:
                    return no_rows, False
                slots[node] = start
                start += counts[node]
            for offset in occurrences:
                while members[offset - 1] != SENTINEL:
                    offset -= 1
                    if slots[members[offset]] >= 0:
                        child_occurrences[slots[members[offset]]] = offset
                        slots[members[offset]] += 1
        for node in nodes:
            counts[node] = 0
            slots[node] = -1
    return output[:row_count], True


@njit_cached()
def list_members(trees: IntArray, nodes: IntArray, rows: IntArray, indptr: IntArray) -> IntArray:
    """Return the ascending members of the itemsets in `rows` of `trees`. `nodes` maps ranks to nodes."""
    members = np.empty(indptr[-1], np.int32)
    for index, row in enumerate(rows):
        for stop in range(indptr[index], indptr[index + 1]):
            node = nodes[trees[row, _NODE]]
            while stop > indptr[index] and members[stop - 1] > node:
                members[stop] = members[stop - 1]
                stop -= 1
            members[stop] = node
            row = trees[row, _PARENT]
    return members
