"""The moves of simulated annealing: remove an edge, grow a clique, and repair the cover around it."""

import math
from typing import NamedTuple

import numpy as np

from hedgerow.core.array_types import Array
from hedgerow.core.jit.decorators import njit_no_allocation
from hedgerow.core.jit.random import draw_integer, draw_uniform
from hedgerow.reconstruction.kernels.adjacency import AdjacencyIndex, find_pair, list_common_neighbors
from hedgerow.reconstruction.kernels.cover import (
    Cover,
    commit_move,
    insert_edge,
    record_resize,
    remove_edge,
    toggle_and_log,
    undo_move,
)

MAX_INSERTIONS_PER_MOVE = 20
_MAX_ATTEMPTS_PER_MOVE = 60

_CACHE_MISS_LOOKUPS = 24
"""The cost, in hash lookups, of fetching the adjacency lists of a pair from memory."""

_COVERAGE_SCORE = 128
_SCORE_NOISE = 256
"""A candidate scores `_COVERAGE_SCORE` per edge that its pairs lack of two, plus a random integer below this."""

_MIDPOINT_RATIO = 50
"""A count that changes by less than its fraction 1/50 is costed by the midpoint rule, which is faster."""


class Workspace(NamedTuple):
    """The candidates of a growing clique, as (node, uncovered pairs, score); the clique; the generator state."""

    candidates: Array
    clique: Array
    random_state: Array


@njit_no_allocation
def _compute_pair_cost(cover: Cover, uncovered_count: int, count_change: int) -> float:
    """Return the bits that `count_change` more edges of size two add to `uncovered_count` of them."""
    if _MIDPOINT_RATIO * abs(count_change) < uncovered_count:
        return float(
            count_change * (cover.sizes[2].bits - math.log2(uncovered_count + (count_change + 1) / 2))
        )
    log_factorial_ratio = math.lgamma(uncovered_count + count_change + 1.0) - math.lgamma(
        uncovered_count + 1.0
    )
    return float(count_change * cover.sizes[2].bits - log_factorial_ratio / math.log(2))


@njit_no_allocation
def _load_common_neighbors(graph: AdjacencyIndex, cover: Cover, workspace: Workspace, pair: int) -> int:
    """List the common neighbors of `pair` as the candidates, and return their number."""
    u = graph.endpoints[pair, 0]
    v = graph.endpoints[pair, 1]
    cover.counters[0].lookup_count += (
        min(graph.indptr[u + 1] - graph.indptr[u], graph.indptr[v + 1] - graph.indptr[v])
        + _CACHE_MISS_LOOKUPS
    )
    return int(list_common_neighbors(graph, u, v, workspace.candidates))


@njit_no_allocation
def _grow_clique(
    graph: AdjacencyIndex, cover: Cover, workspace: Workspace, pair: int, is_maximal: bool
) -> int:
    """Grow a clique from `pair`, preferring pairs that at most one edge covers.

    Return its size if `is_maximal`, and otherwise that of the prefix that saves most bits, or 0 if none saves any.
    """
    candidates = workspace.candidates
    clique = workspace.clique
    pairs = cover.pairs
    candidate_count = _load_common_neighbors(graph, cover, workspace, pair)
    for index in range(candidate_count):
        first_coverage = pairs[candidates[index, 1]].coverage
        second_coverage = pairs[candidates[index, 2]].coverage
        candidates[index, 1] = (first_coverage == 0) + (second_coverage == 0)
        candidates[index, 2] = _COVERAGE_SCORE * (
            max(2 - first_coverage, 0) + max(2 - second_coverage, 0)
        ) + draw_integer(workspace.random_state, _SCORE_NOISE)
    clique[0] = graph.endpoints[pair, 0]
    clique[1] = graph.endpoints[pair, 1]
    size = 2
    uncovered_count = int(pairs[pair].coverage == 0)
    best_size = 0
    best_gain = 0.0
    while candidate_count and size + 1 < len(cover.sizes):
        best_index = 0
        for index in range(candidate_count):
            if candidates[index, 2] > candidates[best_index, 2]:
                best_index = index
        node = clique[size] = candidates[best_index, 0]
        size += 1
        uncovered_count += candidates[best_index, 1]
        gain = uncovered_count * cover.sizes[2].removal_saving - cover.sizes[size].insertion_cost
        if gain > best_gain:
            best_size = size
            best_gain = gain
        kept_count = 0
        for index in range(candidate_count):
            pair_index = find_pair(graph, node, candidates[index, 0])
            if pair_index >= 0:
                coverage = pairs[pair_index].coverage
                candidates[kept_count, 0] = candidates[index, 0]
                candidates[kept_count, 1] = candidates[index, 1] + (coverage == 0)
                candidates[kept_count, 2] = candidates[index, 2] + _COVERAGE_SCORE * max(2 - coverage, 0)
                kept_count += 1
        cover.counters[0].lookup_count += candidate_count
        candidate_count = kept_count
    return size if is_maximal else best_size


@njit_no_allocation
def _trim_edge(graph: AdjacencyIndex, cover: Cover, edge: int) -> None:
    """Remove members of `edge`, or all of it, while that shortens the description."""
    slots = cover.slots
    sizes = cover.sizes
    while slots[edge].size > 0:
        size = min_private_count = np.int64(slots[edge].size)
        private_total = 0
        redundant_count = 0
        weakest_slot = edge
        for slot in range(edge, edge + slots[edge].capacity):
            if slots[slot].is_active:
                private_total += slots[slot].private_count
                redundant_count += slots[slot].private_count == 0
                if slots[slot].private_count < min_private_count:
                    weakest_slot = slot
                    min_private_count = slots[slot].private_count
        saving = sizes[size].removal_saving
        uncovered_count = cover.counters[0].uncovered_count
        if (
            redundant_count
            and size - redundant_count > 2
            and sizes[size - redundant_count].insertion_cost < saving
        ):
            for slot in range(edge, edge + slots[edge].capacity):
                if slots[slot].is_active and slots[slot].private_count == 0:
                    toggle_and_log(graph, cover, slot)
        elif (
            private_total
            and size > 3
            and _compute_pair_cost(cover, uncovered_count, min_private_count) + sizes[size - 1].insertion_cost
            < saving
        ):
            toggle_and_log(graph, cover, weakest_slot)
        else:
            if private_total == 0 or _compute_pair_cost(cover, uncovered_count, private_total // 2) < saving:
                remove_edge(graph, cover, edge)
            return
        record_resize(cover, size, slots[edge].size)


@njit_no_allocation
def _try_insert_clique(
    graph: AdjacencyIndex, cover: Cover, workspace: Workspace, pair: int, is_maximal: bool, sweep_index: int
) -> bool:
    """Grow a clique from `pair` and insert it. Then trim the edges that it overlaps, and itself."""
    size = _grow_clique(graph, cover, workspace, pair, is_maximal)
    counters = cover.counters[0]
    if size < 3:
        return False
    edge = insert_edge(graph, cover, workspace.clique, size, sweep_index)
    while counters.queue_length:
        index = draw_integer(workspace.random_state, counters.queue_length)
        counters.queue_length -= 1
        queued_edge = np.int64(cover.trim_queue[index])
        cover.trim_queue[index] = cover.trim_queue[counters.queue_length]
        cover.slots[queued_edge].is_queued = 0
        _trim_edge(graph, cover, queued_edge)
    _trim_edge(graph, cover, edge)
    return True


@njit_no_allocation
def is_full(cover: Cover) -> bool:
    """Return whether another move could exhaust the slots."""
    return bool(
        cover.counters[0].slot_count + (MAX_INSERTIONS_PER_MOVE + 1) * len(cover.sizes) > len(cover.slots)
    )


@njit_no_allocation
def run_sweep(
    graph: AdjacencyIndex,
    cover: Cover,
    workspace: Workspace,
    order: Array,
    sweep_index: int,
    temperature: float,
    lookup_limit: int,
) -> int:
    """Try a move at each pair of `order`, at most one per edge. Sweep 0 only inserts edges that save bits at once.

    Return the number of pairs visited, which is not all if the slots run out or `lookup_limit` is passed.
    """
    counters = cover.counters[0]
    is_maximal = np.bool_(False)
    for visited_count in range(len(order)):
        pair = cover.pairs[order[visited_count]]
        slot_count = counters.slot_count
        uncovered_count = counters.uncovered_count
        if counters.lookup_count > lookup_limit or is_full(cover):
            return visited_count
        if pair.coverage > min(sweep_index, 1):
            continue
        if pair.coverage == 1:
            covering_edge = np.int64(cover.slots[pair.low_slots].edge)
            if cover.slots[covering_edge].last_sweep == sweep_index:
                continue
            cover.slots[covering_edge].last_sweep = sweep_index
            # If the edge is the only maximal clique on this pair, growing would reproduce it.
            if (
                _load_common_neighbors(graph, cover, workspace, order[visited_count]) + 2
                == cover.slots[covering_edge].size
            ):
                _trim_edge(graph, cover, covering_edge)
            else:
                remove_edge(graph, cover, covering_edge)
                _try_insert_clique(
                    graph, cover, workspace, order[visited_count], sweep_index > 0, sweep_index
                )
        else:
            _try_insert_clique(graph, cover, workspace, order[visited_count], sweep_index > 0, sweep_index)
        insertion_count = 1
        attempt_count = 0
        while (
            counters.freed_count
            and insertion_count < MAX_INSERTIONS_PER_MOVE
            and attempt_count < _MAX_ATTEMPTS_PER_MOVE
        ):
            index = draw_integer(workspace.random_state, counters.freed_count)
            counters.freed_count -= 1
            freed_pair = np.int64(cover.freed_pairs[index])
            cover.freed_pairs[index] = cover.freed_pairs[counters.freed_count]
            if cover.pairs[freed_pair].coverage == 0:
                insertion_count += _try_insert_clique(
                    graph, cover, workspace, freed_pair, is_maximal, sweep_index
                )
                attempt_count += 1
        cost = counters.bits + _compute_pair_cost(
            cover, uncovered_count, counters.uncovered_count - uncovered_count
        )
        if cost > 1e-9 - temperature * math.log2(1 - draw_uniform(workspace.random_state)):
            undo_move(graph, cover, slot_count)
        commit_move(cover)
    return len(order)
