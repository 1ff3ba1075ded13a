"""Bit-parallel breadth-first search from 64 sources at once.

The *items* are nodes and the *links* edges, or the other way round: two items are one step apart if they share
a link. A step costs only the incidences of its frontier, so long paths are as cheap as short ones.
"""

import numpy as np

from hedgerow.core.array_types import Array, IntArray
from hedgerow.core.jit.decorators import njit_cached, njit_no_allocation

SOURCE, DISTANCE, CLASS, COUNT = range(4)
"""The columns of the records of `count_by_distance`."""

_STEPS_PER_RECORD = 100
_STEPS_PER_ROW = 4
"""The cost model that callers compare with their budget. Visiting one incidence is one step."""


@njit_cached()
def count_by_distance(
    sources: IntArray,
    item_indptr: IntArray,
    links: IntArray,
    link_indptr: IntArray,
    items: IntArray,
    classes: IntArray,
    max_distance: int,
) -> tuple[IntArray, int]:
    """Return records of the number of items of each class at each distance from each source, and the steps taken."""
    n_items = len(item_indptr) - 1
    n_links = len(link_indptr) - 1
    n_classes = 1
    for label in classes:
        n_classes = max(n_classes, label + 1)
    # For each item or link: the searches that have seen it, and those that reached it in this step.
    item_words = np.zeros((n_items, 2), np.uint64)
    link_words = np.zeros((n_links, 2), np.uint64)
    frontier = np.zeros(n_items + 1, np.int32)
    link_frontier = np.zeros(n_links + 1, np.int32)
    # Bit-sliced counters: bit_planes[c, b] holds bit b of class c's count, for all 64 searches.
    bit_planes = np.zeros((n_classes, 33), np.uint64)
    plane_counts = np.zeros(n_classes, np.int64)
    records = np.zeros((1024, 4), np.int64)
    n_records = 0
    steps = 0
    for batch_start in range(0, len(sources), 64):
        n_lanes = min(64, len(sources) - batch_start)
        frontier_size = n_lanes
        item_words.fill(0)
        link_words.fill(0)
        for lane in range(n_lanes):
            item = sources[batch_start + lane]
            frontier[lane] = item
            item_words[item, 0] = item_words[item, 1] = np.uint64(1) << np.uint64(lane)
        for distance in range(max_distance + 1):
            for item in frontier[:frontier_size]:
                carry = item_words[item, 1]
                label = classes[item]
                bit = 0
                while carry:
                    bit_planes[label, bit], carry = (
                        bit_planes[label, bit] ^ carry,
                        bit_planes[label, bit] & carry,
                    )
                    bit += 1
                plane_counts[label] = max(plane_counts[label], bit)
            if n_records + 64 * n_classes > len(records):
                records = np.concatenate((records, np.zeros((len(records) + 64 * n_classes, 4), np.int64)))
            for label in range(n_classes):
                for lane in range(n_lanes if plane_counts[label] else 0):
                    item_count = 0
                    for bit in range(plane_counts[label]):
                        item_count |= (
                            int(np.int64((bit_planes[label, bit] >> np.uint64(lane)) & np.uint64(1))) << bit
                        )
                    records[n_records, SOURCE] = sources[batch_start + lane]
                    records[n_records, DISTANCE] = distance
                    records[n_records, CLASS] = label
                    records[n_records, COUNT] = item_count
                    if item_count > 0:
                        n_records += 1
                        steps += _STEPS_PER_RECORD
                bit_planes[label, : plane_counts[label]] = 0
                plane_counts[label] = 0
            if distance == max_distance:
                break
            n_links_reached, item_steps = expand_frontier(
                frontier[:frontier_size], item_words, item_indptr, links, link_words, link_frontier
            )
            frontier_size, link_steps = expand_frontier(
                link_frontier[:n_links_reached], link_words, link_indptr, items, item_words, frontier
            )
            steps += item_steps + link_steps
            if frontier_size == 0:
                break
        steps += n_items + n_links
    return records[:n_records], steps


@njit_no_allocation
def expand_frontier(
    active: IntArray,
    words: Array,
    indptr: IntArray,
    targets: IntArray,
    target_words: Array,
    reached: IntArray,
) -> tuple[int, int]:
    """Propagate the new bits of the `active` rows. Return the number of targets written to `reached`, and the steps."""
    n_reached = 0
    steps = 0
    if 8 * len(active) > len(target_words) + len(words) // 2:
        # For a large frontier, a sequential scan of all rows is faster. The targets are listed afterwards, branch-free.
        for source in range(len(words)):
            word = words[source, 1]
            words[source, 1] = 0
            if word:
                steps += indptr[source + 1] - indptr[source] + _STEPS_PER_ROW
                for entry in range(indptr[source], indptr[source + 1]):
                    target_words[np.uint32(targets[np.uint64(entry)]), 1] |= word
        for target in range(len(target_words)):
            new_bits = target_words[target, 1] & ~target_words[target, 0]
            target_words[target, 1] = new_bits
            target_words[target, 0] |= new_bits
            reached[n_reached] = target
            n_reached += new_bits != 0
        return n_reached, steps
    for source in active:
        word = words[source, 1]
        words[source, 1] = 0
        steps += indptr[source + 1] - indptr[source] + _STEPS_PER_ROW
        for target in targets[indptr[source] : indptr[source + 1]]:
            new_bits = word & ~target_words[target, 0]
            reached[n_reached] = target
            n_reached += (target_words[target, 1] == 0) & (new_bits != 0)
            target_words[target, 0] |= new_bits
            target_words[target, 1] |= new_bits
    return n_reached, steps
