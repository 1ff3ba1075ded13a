"""A clique cover that kernels modify one member at a time, with an undo log.

Only edges of three or more nodes are stored. An uncovered pair is an edge itself, so every state is valid. An edge
is a run of slots, one per member, and is identified by its first slot.
"""

import math
from typing import NamedTuple

import numpy as np

from hedgerow.core.array_types import Array
from hedgerow.core.jit.decorators import njit_no_allocation
from hedgerow.reconstruction.kernels.adjacency import AdjacencyIndex, find_pair

SLOT_DTYPE = np.dtype(
    [
        (name, np.int32)
        for name in (
            "node",
            "edge",
            "is_active",
            "private_count",
            "size",
            "capacity",
            "last_sweep",
            "is_queued",
        )
    ]
)
"""``private_count`` counts the member's pairs that no other edge covers. The later fields belong to the edge."""

PAIR_DTYPE = np.dtype([(name, np.int32) for name in ("coverage", "low_slots", "high_slots")])
"""The last two fields are the XOR of the endpoints' slots over all covering edges: with one edge, the slots."""

SIZE_DTYPE = np.dtype(
    [
        ("count", np.int64),
        ("bits", np.float64),
        ("insertion_cost", np.float64),
        ("removal_saving", np.float64),
    ]
)
"""The number of edges of one size, and the bits of the first, of one more, and of the last."""

_INTEGER_COUNTERS = (
    "slot_count",
    "log_length",
    "freed_count",
    "queue_length",
    "uncovered_count",
    "lookup_count",
)
COUNTER_DTYPE = np.dtype([*((name, np.int64) for name in _INTEGER_COUNTERS), ("bits", np.float64)])
"""The used length of each array, the uncovered pairs, the hash lookups so far, and the bits that this move added."""


class Cover(NamedTuple):
    """The state. The last three arrays list the toggled slots, uncovered pairs and edges to trim of this move."""

    slots: Array
    pairs: Array
    sizes: Array
    counters: Array
    undo_log: Array
    freed_pairs: Array
    trim_queue: Array


@njit_no_allocation
def update_size_count(cover: Cover, size: int, count_change: int) -> None:
    """Add `count_change` to the number of edges of `size`, and update its costs."""
    entry = cover.sizes[size]
    entry.count += count_change
    entry.insertion_cost = entry.bits - math.log2(entry.count + 1)
    entry.removal_saving = entry.bits - math.log2(max(entry.count, 1))


@njit_no_allocation
def toggle_slot(graph: AdjacencyIndex, cover: Cover, slot: int) -> None:
    """Add a member to its edge, or remove it. The caller must then call `record_resize`."""
    slots = cover.slots
    counters = cover.counters[0]
    member = slots[slot]
    step = -1 if member.is_active else 1
    first_slot = member.edge
    member.is_active = 0
    for other_slot in range(first_slot, first_slot + slots[first_slot].capacity):
        if not slots[other_slot].is_active:
            continue
        pair_index = find_pair(graph, member.node, slots[other_slot].node)
        pair = cover.pairs[pair_index]
        low = min(slot, other_slot)
        high = max(slot, other_slot)
        if step < 0:
            pair.coverage = pair.coverage - 1
            pair.low_slots = pair.low_slots ^ low
            pair.high_slots = pair.high_slots ^ high
        if pair.coverage == 0:
            member.private_count += step
            slots[other_slot].private_count += step
            counters.uncovered_count -= step
            if step < 0 and counters.freed_count < len(cover.freed_pairs):
                cover.freed_pairs[counters.freed_count] = pair_index
                counters.freed_count += 1
        elif pair.coverage == 1:
            slots[pair.low_slots].private_count -= step
            slots[pair.high_slots].private_count -= step
            covering_edge = slots[pair.low_slots].edge
            if step > 0 and not slots[covering_edge].is_queued:
                slots[covering_edge].is_queued = 1
                cover.trim_queue[counters.queue_length] = covering_edge
                counters.queue_length += 1
        if step > 0:
            pair.coverage = pair.coverage + 1
            pair.low_slots = pair.low_slots ^ low
            pair.high_slots = pair.high_slots ^ high
    member.is_active = step > 0
    slots[first_slot].size += step
    counters.lookup_count += slots[first_slot].size


@njit_no_allocation
def toggle_and_log(graph: AdjacencyIndex, cover: Cover, slot: int) -> None:
    """Call `toggle_slot`, and log it for `undo_move`."""
    toggle_slot(graph, cover, slot)
    cover.undo_log[cover.counters[0].log_length] = slot
    cover.counters[0].log_length += 1


@njit_no_allocation
def record_resize(cover: Cover, old_size: int, new_size: int) -> None:
    """Update the size counts and the bits for a resized edge. Size 0 is no edge."""
    counters = cover.counters[0]
    if old_size > 2:
        counters.bits -= cover.sizes[old_size].removal_saving
        update_size_count(cover, old_size, -1)
    if new_size > 2:
        counters.bits += cover.sizes[new_size].insertion_cost
        update_size_count(cover, new_size, 1)


@njit_no_allocation
def insert_edge(graph: AdjacencyIndex, cover: Cover, nodes: Array, size: int, sweep_index: int) -> int:
    """Add the first `size` of `nodes` as an edge, and return its first slot."""
    first_slot = cover.counters[0].slot_count
    cover.counters[0].slot_count += size
    for index in range(size):
        slot = cover.slots[first_slot + index]
        slot.node = nodes[index]
        slot.edge = first_slot
        slot.is_active = 0
        slot.private_count = 0
    header = cover.slots[first_slot]
    header.size = 0
    header.capacity = size
    header.last_sweep = sweep_index
    header.is_queued = 0
    for index in range(size):
        toggle_and_log(graph, cover, first_slot + index)
    record_resize(cover, 0, size)
    return int(first_slot)


@njit_no_allocation
def remove_edge(graph: AdjacencyIndex, cover: Cover, edge: int) -> None:
    """Remove all members of `edge`."""
    record_resize(cover, cover.slots[edge].size, 0)
    for slot in range(edge, edge + cover.slots[edge].capacity):
        if cover.slots[slot].is_active:
            toggle_and_log(graph, cover, slot)


@njit_no_allocation
def commit_move(cover: Cover) -> None:
    """Accept the current state, and start a new move."""
    counters = cover.counters[0]
    for index in range(counters.queue_length):
        cover.slots[cover.trim_queue[index]].is_queued = 0
    counters.log_length = 0
    counters.freed_count = 0
    counters.queue_length = 0
    counters.bits = 0.0
    update_size_count(cover, 2, counters.uncovered_count - cover.sizes[2].count)


@njit_no_allocation
def undo_move(graph: AdjacencyIndex, cover: Cover, slot_count: int) -> None:
    """Revert the current move, before which `slot_count` slots were in use."""
    log_index = cover.counters[0].log_length - 1
    while log_index >= 0:
        edge = cover.slots[cover.undo_log[log_index]].edge
        old_size = cover.slots[edge].size
        while log_index >= 0 and cover.slots[cover.undo_log[log_index]].edge == edge:
            toggle_slot(graph, cover, cover.undo_log[log_index])
            log_index -= 1
        record_resize(cover, old_size, cover.slots[edge].size)
    cover.counters[0].slot_count = slot_count


@njit_no_allocation
def load_edges(graph: AdjacencyIndex, cover: Cover, sizes: Array, members: Array, last_sweeps: Array) -> None:
    """Insert edges into an empty cover."""
    start = 0
    for edge in range(len(sizes)):
        insert_edge(graph, cover, members[start:], np.int64(sizes[edge]), np.int64(last_sweeps[edge]))
        commit_move(cover)
        start += sizes[edge]
    commit_move(cover)
