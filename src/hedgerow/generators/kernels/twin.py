"""Kernels of the twin. A move exchanges the nodes of two incidences; a sweep proposes one move for each incidence."""

from typing import NamedTuple

import numpy as np

from hedgerow.core.array_types import Array, BoolArray, FloatArray, IntArray
from hedgerow.core.jit.decorators import njit_cached, njit_inline, njit_no_allocation
from hedgerow.core.jit.hash_table import add_count, get_count, prefetch_key
from hedgerow.core.jit.intrinsics import popcount, prefetch
from hedgerow.core.jit.pair_keys import pack_unordered_pair, unpack_pair
from hedgerow.core.jit.random import draw_integer

BANNED = 1 << 40
SKETCH_WORDS = 4
MAX_FITTED_SIZE = 64
"""The pairs of an edge with more members than this are not counted."""

# The statistics of a node. The first six are sums over its neighbours, the last two over its edges.
NEIGHBORS, IN_BLOCK, NEIGHBOR_NEIGHBORS, NEIGHBOR_DEGREES, COOCCURRENCES, SIMILARITY, SIZES, SQUARED_SIZES = (
    range(8)
)
N_STATISTICS = 8
# A node's row: its residuals (statistic − target + multiplier), their weights, and what it adds to its neighbours.
WEIGHT = N_STATISTICS
BLOCK = 2 * N_STATISTICS
Z_NEIGHBORS = BLOCK + 1
Z_DEGREE = BLOCK + 2
ROW_WIDTH = BLOCK + 4


class ChainState(NamedTuple):
    """The edges of a sample, and the counts that determine which moves are legal.

    `edges` counts each member set by its hash: 1 for each occurrence in the sample, plus `BANNED` if it is a real
    edge. `duplicate_budget` is the number of duplicate edges that may still be added, by size.
    """

    indptr: IntArray
    sizes: IntArray
    owners: IntArray
    members: IntArray
    codes: IntArray
    hashes: IntArray
    edges: IntArray
    duplicate_budget: IntArray


class PairStatistics(NamedTuple):
    """Each node's row and SimHash sketch, and the co-occurrence counts: in `dense` if it has rows, else in `pairs`."""

    pairs: IntArray
    dense: IntArray
    nodes: FloatArray
    sketches: Array


@njit_inline
def _get_cooccurrence(statistics: PairStatistics, u: int, v: int) -> int:
    return (
        int(statistics.dense[u, v])
        if len(statistics.dense)
        else int(get_count(statistics.pairs, pack_unordered_pair(u, v)))
    )


@njit_inline
def _estimate_similarity(statistics: PairStatistics, u: int, v: int) -> float:
    """Return from 1, for nodes with the same real neighbours, to about 0, for those with none in common."""
    differences = 0
    for word in range(SKETCH_WORDS):
        differences += popcount(statistics.sketches[u, word] ^ statistics.sketches[v, word])
    return 1 - differences / (32 * SKETCH_WORDS)


@njit_no_allocation
def _update_cooccurrence(statistics: PairStatistics, u: int, v: int, step: int) -> None:
    """Add `step`, 1 or -1, to the co-occurrence count of u and v, and update the statistics of both."""
    pairs, dense, nodes, _ = statistics
    if len(dense):
        dense[u, v] = dense[v, u] = dense[u, v] + step
    lower_count = (dense[u, v] if len(dense) else add_count(pairs, pack_unordered_pair(u, v), step)) - (
        step > 0
    )
    for a, b in ((u, v), (v, u)):
        nodes[a, COOCCURRENCES] += step * lower_count
        if lower_count == 0:
            nodes[a, NEIGHBORS] += step
            nodes[a, SIMILARITY] += step * _estimate_similarity(statistics, a, b)
            nodes[a, IN_BLOCK] += step * (nodes[a, BLOCK] == nodes[b, BLOCK])
            nodes[a, NEIGHBOR_NEIGHBORS] += step * nodes[b, Z_NEIGHBORS]
            nodes[a, NEIGHBOR_DEGREES] += step * nodes[b, Z_DEGREE]


@njit_no_allocation
def count_pairs(statistics: PairStatistics, indptr: IntArray, members: IntArray) -> None:
    """Count every pair into empty tables, and add each node's statistics to its row."""
    for e in range(len(indptr) - 1):
        size = indptr[e + 1] - indptr[e]
        for i in range(indptr[e], indptr[e + 1] if size <= MAX_FITTED_SIZE else 0):
            statistics.nodes[members[i], SIZES] += size
            statistics.nodes[members[i], SQUARED_SIZES] += size * size
            for j in range(indptr[e], i):
                _update_cooccurrence(statistics, members[i], members[j], np.int64(1))


@njit_no_allocation
def _try_swap(sample: ChainState, i: int, j: int) -> bool:
    """Exchange the nodes of two incidences, unless that creates a real edge or exceeds the duplicate budget."""
    _, sizes, owners, members, codes, hashes, edges, duplicate_budget = sample
    e = owners[i]
    f = owners[j]
    change = codes[members[j]] - codes[members[i]]
    new_e = hashes[e] + change
    new_f = hashes[f] - change
    for key in (new_e, new_f, hashes[e], hashes[f]):
        prefetch_key(edges, key)
    count_e = get_count(edges, new_e)
    count_f = get_count(edges, new_f)
    if count_e >= BANNED or count_f >= BANNED or new_e == new_f or new_e == hashes[f]:
        return False
    duplicate_change_e = (count_e > 0) - (get_count(edges, hashes[e]) % BANNED > 1)
    duplicate_change_f = (count_f > 0) - (get_count(edges, hashes[f]) % BANNED > 1)
    is_same_size = sizes[e] == sizes[f]
    if duplicate_change_e + is_same_size * duplicate_change_f > max(
        duplicate_budget[sizes[e]], 0
    ) or duplicate_change_f + is_same_size * duplicate_change_e > max(duplicate_budget[sizes[f]], 0):
        return False
    for edge, new in ((e, new_e), (f, new_f)):
        duplicate_budget[sizes[edge]] += add_count(edges, hashes[edge], -1) % BANNED > 0
        duplicate_budget[sizes[edge]] -= add_count(edges, new, 1) > 1
        hashes[edge] = new
    members[i], members[j] = members[j], members[i]
    return True


@njit_cached()
def draw_partners(
    incidences: IntArray, strata: IntArray, stratum_starts: IntArray, by_stratum: IntArray, state: Array
) -> IntArray:
    """Draw for each incidence another from its stratum."""
    partners = np.empty_like(incidences)
    for move, i in enumerate(incidences):
        partners[move] = by_stratum[
            stratum_starts[strata[i]]
            + draw_integer(state, stratum_starts[strata[i] + 1] - stratum_starts[strata[i]])
        ]
    return partners


@njit_inline
def _prefetch_moves(sample: ChainState, seconds: IntArray, move: int) -> None:
    """Prefetch for later moves the partner incidence, then its edge, then that edge's members."""
    if move + 6 < len(seconds):
        prefetch(sample.owners, seconds[move + 6])
        prefetch(sample.members, seconds[move + 6])
        for array in (sample.indptr, sample.sizes):
            prefetch(array, sample.owners[seconds[move + 4]])
        prefetch(sample.members, sample.indptr[sample.owners[seconds[move + 2]]])


@njit_no_allocation
def apply_legal_moves(sample: ChainState, firsts: IntArray, seconds: IntArray, copies_only: bool) -> None:
    """Apply every legal move; if `copies_only`, only from the incidences of edges that equal real ones."""
    indptr, _, owners, members, _, hashes, edges, _ = sample
    for move in range(len(firsts)):
        _prefetch_moves(sample, seconds, move)
        i = firsts[move]
        j = seconds[move]
        is_illegal = False
        if copies_only and get_count(edges, hashes[owners[i]]) < BANNED:
            continue
        for incidence, other in ((i, j), (j, i)):
            for a in range(indptr[owners[incidence]], indptr[owners[incidence] + 1]):
                is_illegal |= members[np.uint64(a)] == members[other]
        if not is_illegal:
            _try_swap(sample, i, j)


@njit_inline
def _compute_cost_change(nodes: FloatArray, v: int, statistic: int, change: float) -> float:
    return float(change * (2 * nodes[v, statistic] + change) * nodes[v, WEIGHT + statistic])


@njit_inline
def _list_affected_members(sample: ChainState, i: int, j: int, affected: IntArray) -> tuple[int, int]:
    """List the other members of i's edge alone, then those of j's alone. Return where each part ends, or -1.

    A move is not legal if it would put a node in an edge twice.
    """
    indptr = sample.indptr
    members = sample.members
    e = sample.owners[i]
    f = sample.owners[j]
    from_e = 0
    is_illegal = False
    for a in range(indptr[e], indptr[e + 1]):
        z = members[np.uint64(a)]
        shared = False
        for b in range(indptr[f], indptr[f + 1]):
            shared |= members[np.uint64(b)] == z
        is_illegal |= shared & ((a == i) | (z == members[j]))
        affected[from_e] = z
        from_e += (not shared) & (a != i)
    if is_illegal:
        return -1, -1
    total = from_e
    for b in range(indptr[f], indptr[f + 1]):
        z = members[np.uint64(b)]
        shared = False
        if from_e < sample.sizes[e] - 1:
            for a in range(indptr[e], indptr[e + 1]):
                shared |= members[np.uint64(a)] == z
        affected[total] = z
        total += (not shared) & (b != j)
    return from_e, total


@njit_cached()
def apply_improving_moves(
    start: int,
    stop: int,
    sample: ChainState,
    statistics: PairStatistics,
    firsts: IntArray,
    seconds: IntArray,
    is_dry_run: bool,
) -> BoolArray:
    """Apply each legal move that does not increase the weighted sum of squared residuals, and return which do not.

    A dry run modifies nothing, so several can run in parallel.
    """
    is_improving = np.zeros(stop - start, dtype=np.bool_)
    affected = np.empty(2 * MAX_FITTED_SIZE, dtype=np.uint32)
    _evaluate_moves(
        sample, statistics, firsts[start:stop], seconds[start:stop], is_dry_run, is_improving, affected
    )
    return is_improving


@njit_cached(fastmath=True, error_model="numpy", _nrt=False)
def _evaluate_moves(
    sample: ChainState,
    statistics: PairStatistics,
    firsts: IntArray,
    seconds: IntArray,
    is_dry_run: bool,
    is_improving: BoolArray,
    affected: IntArray,
) -> None:
    """Each other member z of u's edge leaves u for v, and each of v's leaves v for u.

    These pairs all differ, so the change is found by reading alone, and nothing is ever undone.
    """
    nodes = statistics.nodes
    for move in range(len(firsts)):
        _prefetch_moves(sample, seconds, move)
        i = firsts[move]
        j = seconds[move]
        u = np.uint32(sample.members[i])
        v = np.uint32(sample.members[j])
        from_e, total = _list_affected_members(sample, i, j, affected)
        if total < 0:
            continue
        for position in range(0 if len(statistics.dense) else total + 1):
            z = affected[position] if position < total else v
            prefetch_key(statistics.pairs, pack_unordered_pair(u, z))
            prefetch_key(statistics.pairs, pack_unordered_pair(v, z))
            prefetch(statistics.sketches, np.int64(z) * SKETCH_WORDS)
            for column in (0, WEIGHT, BLOCK):
                prefetch(nodes, np.int64(z) * ROW_WIDTH + column)
        cost_change = u0 = u1 = u2 = u3 = u4 = u5 = v0 = v1 = v2 = v3 = v4 = v5 = 0.0
        for position in range(total):
            z = affected[position]
            toward_u = 1.0 if position >= from_e else -1.0
            # The lower of the two counts, before and after: a link comes or goes where it is 0.
            with_u = _get_cooccurrence(statistics, u, z) - (position < from_e)
            with_v = _get_cooccurrence(statistics, v, z) - (position >= from_e)
            link_u = toward_u * (with_u == 0)
            link_v = -toward_u * (with_v == 0)
            block_u = link_u * (nodes[z, BLOCK] == nodes[u, BLOCK])
            block_v = link_v * (nodes[z, BLOCK] == nodes[v, BLOCK])
            similarity_u = link_u * _estimate_similarity(statistics, u, z)
            similarity_v = link_v * _estimate_similarity(statistics, v, z)
            neighbor_change = link_u * nodes[u, Z_NEIGHBORS] + link_v * nodes[v, Z_NEIGHBORS]
            cost_change += (
                _compute_cost_change(nodes, z, NEIGHBORS, link_u + link_v)
                + _compute_cost_change(nodes, z, IN_BLOCK, block_u + block_v)
                + _compute_cost_change(nodes, z, NEIGHBOR_NEIGHBORS, neighbor_change)
                + _compute_cost_change(
                    nodes, z, NEIGHBOR_DEGREES, link_u * nodes[u, Z_DEGREE] + link_v * nodes[v, Z_DEGREE]
                )
                + _compute_cost_change(nodes, z, SIMILARITY, similarity_u + similarity_v)
                + _compute_cost_change(nodes, z, COOCCURRENCES, toward_u * (with_u - with_v))
            )
            u0 = u0 + link_u
            u1 = u1 + block_u
            u4 = u4 + toward_u * with_u
            u5 = u5 + similarity_u
            v0 = v0 + link_v
            v1 = v1 + block_v
            v4 = v4 - toward_u * with_v
            v5 = v5 + similarity_v
            u2 = u2 + link_u * nodes[z, Z_NEIGHBORS]
            u3 = u3 + link_u * nodes[z, Z_DEGREE]
            v2 = v2 + link_v * nodes[z, Z_NEIGHBORS]
            v3 = v3 + link_v * nodes[z, Z_DEGREE]
        old = sample.sizes[sample.owners[i]]
        new = sample.sizes[sample.owners[j]]
        growth = float(new - old)
        squared = float(new * new - old * old)
        of_u = (u0, u1, u2, u3, u4, u5, growth, squared)
        of_v = (v0, v1, v2, v3, v4, v5, -growth, -squared)
        for statistic in range(N_STATISTICS):
            cost_change += _compute_cost_change(nodes, u, statistic, of_u[statistic]) + _compute_cost_change(
                nodes, v, statistic, of_v[statistic]
            )
        is_improving[move] = cost_change <= 1e-9
        if is_dry_run or not is_improving[move] or not _try_swap(sample, i, j):
            continue
        for position in range(total):
            step = 1 if position >= from_e else -1
            _update_cooccurrence(statistics, np.int64(u), np.int64(affected[position]), step)
            _update_cooccurrence(statistics, np.int64(v), np.int64(affected[position]), -step)
        for statistic in (SIZES, SQUARED_SIZES):
            nodes[u, statistic] += of_u[statistic]
            nodes[v, statistic] += of_v[statistic]


@njit_cached()
def compute_cooccurrence_scales(statistics: PairStatistics) -> FloatArray:
    """Return for each node the sum of W(W − 1)² over its pairs: the variance of `COOCCURRENCES` if one is redrawn."""
    pairs, dense, nodes, _ = statistics
    scales = np.zeros(len(nodes))
    for u in range(len(dense)):
        for cooccurrence in dense[u]:
            scales[u] += cooccurrence * (cooccurrence - 1.0) ** 2
    for row in range(len(pairs)):
        for u in unpack_pair(pairs[row, 0]):
            scales[u] += pairs[row, 1] * (pairs[row, 1] - 1.0) ** 2
    return scales
